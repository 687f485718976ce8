package text

import (
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Suggest gives "did you mean X?" for the known word nearest to a misspelt one, or else lists the known ones.
func Suggest(word string, known []string) string {
	if near := Nearest(word, known); near != "" {
		return "did you mean " + near + "?"
	}
	return "there is: " + OneLine(strings.Join(known, ", "), 400)
}

// Nearest gives the known word that a word is probably a misspelling of, or "".
func Nearest(word string, known []string) string {
	plain := func(word string) string { return separators.Replace(strings.ToLower(Head(word, 64))) }
	best, bestDistance := "", min(3, utf8.RuneCountInString(plain(word))/2+1)
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(plain(word), plain(candidate)); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}
