package text

import "fmt"

// Count returns a number with its noun, such as "1 write" or "2 writes".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
