package synth

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"steradian.example/steradian/internal/topic"
	"steradian.example/steradian/schemas"
)

func TestPosesAreDistinctAndOfRank13(t *testing.T) {
	poses, seen := mat.NewDense(Poses, Side*Side, nil), map[string]bool{}
	for pose := range Poses {
		body := 0
		for p, v := range Pose(pose) {
			if poses.Set(pose, p, float64(v)); v == 10 {
				body++
			}
		}
		if seen[fmt.Sprint(Pose(pose))] = true; body != 17+4*limbLength {
			t.Fatalf("pose %d has %d pixels", pose, body)
		}
	}
	var svd mat.SVD
	if svd.Factorize(poses, mat.SVDNone); svd.Rank(1e-9) != 13 || len(seen) != Poses {
		t.Errorf("%d poses of rank %d", len(seen), svd.Rank(1e-9))
	}
}

func TestScoreLimbs(t *testing.T) {
	var topics [][]float32
	for i := range 12 {
		row := make([]float32, Side*Side)
		for _, p := range slices.Concat(Limb(i), torso(), torso()) {
			row[p]++
		}
		topics = append(topics, Normalise(row))
	}
	if found, l1 := ScoreLimbs(topics); found != 12 || l1 < 0.499 || l1 > 0.501 {
		t.Errorf("12 perfect limbs of 16: found %d, L1 error %g", found, l1)
	}
}

func TestErrorsAgainstTheTruth(t *testing.T) {
	truth := Zipf(2, 30, 1).WithNovelWords()
	if own := truth.Topics[1][31]; own != slices.Max(truth.Topics[1]) || truth.Topics[0][31] != 0 {
		t.Errorf("the novel word has probabilities %g and %g", truth.Topics[0][31], own)
	}
	infos := []topic.Info{{Anchors: []schemas.Anchor{{Word: truth.Novel[1][0]}}}, {Anchors: []schemas.Anchor{{Word: "word3"}}}}
	m, err := topic.FromRows(truth.Words, slices.Concat(truth.Topics[1], truth.Topics[0]), infos)
	if err != nil {
		t.Fatal(err)
	}
	if truth.L1(m) != 0 || truth.DetectionError(m) != 0.5 {
		t.Errorf("L1 error %g, detection error %g", truth.L1(m), truth.DetectionError(m))
	}
}
