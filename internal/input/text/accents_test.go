package text

import "testing"

func TestWithoutAccents(t *testing.T) {
	for word, want := range map[string]string{
		"mégantic": "megantic", "plzeň": "plzen", "nguyễn": "nguyen", "plain": "plain", "straße": "straße",
		"район": "район", "がっこう": "がっこう", "서울": "서울",
	} {
		if got := WithoutAccents(word); got != want {
			t.Errorf("%q became %q, want %q", word, got, want)
		}
	}
}
