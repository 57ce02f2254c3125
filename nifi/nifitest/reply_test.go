package nifitest

import "testing"

func TestFormatSize(t *testing.T) {
	for bytes, want := range map[int64]string{
		0: "0 bytes", 1024: "1,024 bytes", 358_400: "350 KB", 1_024_000: "1,000 KB", 10_240_000: "9.77 MB", 30_720_000: "29.3 MB", 5 << 40: "5 TB",
	} {
		if got := formatSize(bytes); got != want {
			t.Errorf("formatSize(%d) = %q, want %q", bytes, got, want)
		}
	}
}
