package text

import "strings"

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
	plain := func(word string) []rune { return []rune(separators.Replace(strings.ToLower(Head(word, 64)))) }
	best, bestDistance := "", min(3, len(plain(word))/2+1)
	for _, candidate := range known {
		if distance := editDistance(plain(word), plain(candidate)); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

func editDistance(from, to []rune) int {
	row := make([]int, len(to)+1)
	for j := range row {
		row[j] = j
	}
	for i := range from {
		diagonal := row[0]
		row[0] = i + 1
		for j := range to {
			replace := diagonal
			if from[i] != to[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(to)]
}
