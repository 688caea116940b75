package stamp

import "golang.org/x/sys/windows"

func stat(path string) (state, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return state{}, err
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	file, err := windows.CreateFile(name, 0, share, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return state{}, err
	}
	defer windows.CloseHandle(file) //nolint:errcheck // nothing was written
	var info windows.ByHandleFileInformation
	err = windows.GetFileInformationByHandle(file, &info)
	written := info.LastWriteTime.Nanoseconds()
	return state{
		id:   ID{uint64(info.VolumeSerialNumber), uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)},
		mode: info.FileAttributes, size: int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		modified: written, changed: written,
	}, err
}
