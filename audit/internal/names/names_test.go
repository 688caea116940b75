package names

import (
	"strconv"
	"testing"
)

func TestTableKeepsOrderAndLatestValue(t *testing.T) {
	var table Table[int]
	for _, size := range []int{3 * maxSearched, 3} {
		table.Clear()
		for i := range 2 * size {
			table.Set(strconv.Itoa(i%size), i)
		}
		if len(table.All()) != size || table.Find(strconv.Itoa(size)) != nil || table.Find("") != nil {
			t.Fatalf("size %d: got %v", size, table.All())
		}
		for i, entry := range table.All() {
			if entry.Name != strconv.Itoa(i) || *table.Find(entry.Name) != size+i {
				t.Errorf("size %d: entry %d is %v", size, i, entry)
			}
		}
	}
}
