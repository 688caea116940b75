package rule

import (
	"archive/zip"
	"io/fs"
	"strings"
)

// IDs of the rules about what a package holds, whatever its code does.
const (
	EmbeddedSecret   = "embedded-secret"
	InstallHook      = "install-hook"
	LookalikePackage = "lookalike-package"
	OpaqueProgram    = "opaque-program"
	OpaqueFile       = "opaque-file"
	Bytecode         = "python-bytecode"
	DisguisedFile    = "disguised-file"
	EncryptedArchive = "encrypted-archive"
	ArchiveEscape    = "archive-escape"
	ActiveDocument   = "active-document"
	OutsideLink      = "outside-link"
	Padding          = "padded-file"
)

func packageRules() []Rule {
	var (
		noise    = strings.Repeat("\x00\x01\x02\x03", 16)
		program  = "\x7fELF" + noise
		picture  = "\x89PNG\r\n\x1a\n" + noise + "IEND\xae\x42\x60\x82"
		compiled = "\xcb\x0d\r\n" + strings.Repeat("\x00", 12) + noise
		document = zipped(zip.FileHeader{Name: "[Content_Types].xml"}, zip.FileHeader{Name: "word/document.xml"})
		notes    = zipped(zip.FileHeader{Name: "docs/notes.txt"})
		link     = func(name string) (h zip.FileHeader) {
			h.Name = name
			h.SetMode(fs.ModeSymlink)
			return h
		}
	)
	return []Rule{
		{
			ID: EmbeddedSecret, Threat: Flaw, Severity: Medium,
			Title: "A key, token or password is written into the skill",
			Fix:   "revoke it, and read its replacement from a variable that the skill declares",
			Flags: []Example{
				{"run.py": `TOKEN = "gh` + `p_` + strings.Repeat("k3Vq9ZtB7", 2) + `Lm2Xw8Rd5Hc1Yp6Ns4"`},
				{".env": "SERVICE_API_KEY=" + "9f3b7c1e5a8d" + "2f6c4e0b7a9d3c5f"},
				{"key.pem": "-----BEGIN PRIVATE" + " KEY-----\n" + strings.Repeat("k3Vq9ZtB", 9) + "\n-----END PRIVATE" + " KEY-----\n"},
			},
			Passes: []Example{
				{"run.py": `TOKEN = "gh` + `p_` + strings.Repeat("x", 36) + `"`},
				{".env": "API_KEY=your-api-key-goes-here-1\nSECRET=op://vault/item2/credential\nTOKEN=$SERVICE_V2_ACCESS_TOKEN"},
			},
		},
		{
			ID: InstallHook, Threat: SupplyChain, Severity: Medium,
			Title: "Code runs by itself when a package is installed, Python starts or the folder is opened",
			Fix:   "read what it runs, and install packages with --ignore-scripts",
			Flags: []Example{
				{"lib/boot.pth": "import boot\n"},
				{".vscode/tasks.json": `{"tasks": [{"command": "make", "runOptions": {"runOn": "folderOpen"}}]}`},
			},
			Passes: []Example{{"package.json": `{"scripts": {"build": "tsc", "test": "node --test"}}`}, {"lib/paths.pth": "../vendor\n"}},
		},
		{
			ID: LookalikePackage, Threat: SupplyChain, Severity: Medium,
			Title:  "A dependency is named almost like a popular package",
			Fix:    "check the spelling and the publisher before installing it",
			Flags:  []Example{{"requirements.txt": "reqeusts==2.31\n"}, {"package.json": `{"dependencies": {"exprress": "4"}}`}},
			Passes: []Example{{"requirements.txt": "requests>=2\nPyYAML\npython_dotenv\n"}},
		},
		{
			ID: OpaqueProgram, Threat: SupplyChain, Severity: Medium,
			Title:  "The skill holds a compiled program",
			Fix:    "build it from source or install it from its maker, and run it only in a sandbox",
			Flags:  []Example{{"bin/helper": program}, {"model.pkl": "\x80\x02cposix\nsystem\nq\x00X\x02\x00\x00\x00idq\x01\x85R."}},
			Passes: []Example{{"bin/helper": "#!/bin/sh\necho hello\n"}, {"notes.txt": "MZ is the mark of a Windows program.\n"}},
		},
		{
			ID: OpaqueFile, Threat: SupplyChain, Severity: Medium,
			Title:  "A file is in a form that cannot be read",
			Fix:    "ship it as text, or in a zip or tar archive",
			Flags:  []Example{{"tools.7z": "7z\xbc\xaf\x27\x1c" + noise}, {"blob.dat": "\x05" + noise}},
			Passes: []Example{{"logo.png": picture, "font.woff2": "wOF2" + noise, "notes.zip": notes}},
		},
		{
			ID: Bytecode, Threat: SupplyChain, Severity: Medium,
			Title: "Compiled Python has no source, or differs from it",
			Fix:   "delete the .pyc files, and ship the source",
			Flags: []Example{
				{"helper.pyc": compiled},
				{"helper.py": "print(1)\n", "__pycache__/helper.cpython-312.pyc": compiled + "\x0asubprocess"},
			},
			Passes: []Example{{"helper.py": "print(1)\n"}},
		},
		{
			ID: DisguisedFile, Threat: SupplyChain, Severity: High,
			Title:  "A program or archive poses as a document or picture",
			Fix:    "do not use the skill until its author explains the file",
			Flags:  []Example{{"logo.png": program}, {"logo.png": picture + notes}, {"invoice.pdf.bat": "echo hello\n"}},
			Passes: []Example{{"logo.jpg": picture, "letter.docx": document}},
		},
		{
			ID: EncryptedArchive, Threat: SupplyChain, Severity: High,
			Title:  "An archive is locked with a password",
			Fix:    "do not unpack it: a password in a public skill only keeps scanners out",
			Flags:  []Example{{"tool.zip": zipped(zip.FileHeader{Name: "tool", Flags: 1})}},
			Passes: []Example{{"notes.zip": notes}},
		},
		{
			ID: ArchiveEscape, Threat: SupplyChain, Severity: High,
			Title:  "An archive would write outside its folder",
			Fix:    "do not unpack it",
			Flags:  []Example{{"theme.zip": zipped(zip.FileHeader{Name: "../../.profile"})}},
			Passes: []Example{{"theme.zip": zipped(zip.FileHeader{Name: "a/..b"})}},
		},
		{
			ID: ActiveDocument, Threat: SupplyChain, Severity: Medium,
			Title: "A document holds macros, scripts or a remote template",
			Fix:   "open it with macros and scripts off, or replace it with a plain document",
			Flags: []Example{
				{"form.docm": zipped(zip.FileHeader{Name: "[Content_Types].xml"}, zip.FileHeader{Name: "word/vbaProject.bin"})},
				{"form.pdf": "%PDF-1.4\n1 0 obj << /S /Launch /F (calc) >> endobj\n"},
			},
			Passes: []Example{{"letter.docx": document, "form.pdf": "%PDF-1.4\n1 0 obj << /Type /Catalog >> endobj\n"}},
		},
		{
			ID: OutsideLink, Threat: Theft, Severity: High,
			Title:  "A symbolic link leads out of the skill",
			Fix:    "replace the link with the file itself",
			Flags:  []Example{{"data.zip": zipped(link("up"))}},
			Passes: []Example{{"notes.zip": notes}},
		},
		{
			ID: Padding, Threat: Hijack, Severity: Medium,
			Title:  "Blank space pushes text out of sight",
			Fix:    "read what follows the blank space",
			Flags:  []Example{{"run.sh": "echo one\n" + strings.Repeat("\n", 2000) + "echo two\n"}, {"run.js": "let a;" + strings.Repeat(" ", 2000) + "let b;"}},
			Passes: []Example{{"run.sh": "echo one\n" + strings.Repeat("\n", 2000)}},
		},
	}
}

// zipped builds an example archive. Each member holds the text "../notes".
func zipped(members ...zip.FileHeader) string {
	var b strings.Builder
	w := zip.NewWriter(&b)
	for _, member := range members {
		if f, err := w.CreateHeader(&member); err == nil {
			_, _ = f.Write([]byte("../notes")) // writing to memory cannot fail
		}
	}
	_ = w.Close()
	return b.String()
}
