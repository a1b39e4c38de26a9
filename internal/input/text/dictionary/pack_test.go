package dictionary

import (
	"os"
	"reflect"
	"testing"
)

func TestPackingLosesNothing(t *testing.T) {
	dir := t.TempDir()
	if err := Pack(dir); err != nil {
		t.Fatal(err)
	}
	folder := os.DirFS(dir)
	if !reflect.DeepEqual(read[Lists](folder, stopFile), StopWords()) {
		t.Error("the stop words differ")
	}
	if read[string](folder, chineseFile) != Chinese() {
		t.Error("the Chinese words differ")
	}
	got, want := read[columns](folder, japaneseFile).dictionary(), Japanese()
	if got.SetInfo(want.Info()); !reflect.DeepEqual(got, want) {
		t.Error("the Japanese dictionary differs")
	}
}
