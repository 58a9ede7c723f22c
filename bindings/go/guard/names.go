package guard

import "strconv"

// names holds the names of an enumeration. Any other value prints as its number.
type names[E ~int | ~int32] map[E]string

func (n names[E]) of(value E) string {
	if name, known := n[value]; known {
		return name
	}
	return strconv.Itoa(int(value))
}
