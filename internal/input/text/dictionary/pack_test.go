package dictionary

import (
	"maps"
	"os"
	"reflect"
	"strings"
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
	if !maps.Equal(frequencies(read[string](folder, chineseFile)), frequencies(Chinese())) {
		t.Error("the Chinese words differ")
	}
	got, want := read[columns](folder, japaneseFile).dictionary(), Japanese()
	if got.SetInfo(want.Info()); !reflect.DeepEqual(got, want) {
		t.Error("the Japanese dictionary differs")
	}
}

func frequencies(lines string) map[string]string {
	all := map[string]string{}
	for line := range strings.Lines(lines) {
		word, number, _ := strings.Cut(strings.TrimSpace(line), " ")
		all[word] = number
	}
	return all
}
