package home

import "testing"

func TestBackups(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, ".", map[string]string{
		"u.2026-01-01-10-00-00": "", "a.2026-01-01-10-00-00": "",
		"u.2026-01-02-10-00-59": "", "a.2026-01-02-10-01-00": "",
		"a.2026-01-03-10-00-00": "",
		"u.2026-01-03-10-01-00": "",
		"u.bak":                 "", "u.nifikit-20260101T100000.000000000Z.bak": "", "u.2026-01-04-10-00-00.gz": "",
	})
	backups, err := Backups("u", "a")
	if err != nil {
		t.Fatal(err)
	}
	var got [][3]string
	for _, b := range backups {
		assertEqual(t, b.Name, b.Time.Format(stampLayout))
		got = append(got, [3]string{b.Name, b.UsersFile, b.AuthorizationsFile})
	}
	assertEqual(t, [][3]string{
		{"2026-01-03-10-01-00", "u.2026-01-03-10-01-00", ""},
		{"2026-01-03-10-00-00", "", "a.2026-01-03-10-00-00"},
		{"2026-01-02-10-00-59", "u.2026-01-02-10-00-59", "a.2026-01-02-10-01-00"},
		{"2026-01-01-10-00-00", "u.2026-01-01-10-00-00", "a.2026-01-01-10-00-00"},
	}, got)
}
