package host

import "testing"

func TestParse(t *testing.T) {
	for typed, want := range map[string]string{
		" API.Example.com. ": "api.example.com", "example.com.:0443": "example.com:443", "https://Example.com:8/a?b": "example.com:8",
		"*.Example.com:80": "*.example.com:80", "*": "*", "*:443": "*:443", "Bücher.example": "xn--bcher-kva.example",
		"::1": "[::1]", "[0:0::1]:80": "[::1]:80", "[::FFFF:7f00:1]": "127.0.0.1", "127.1": "127.0.0.1", "2130706433:80": "127.0.0.1:80",
		"0X7f.0.0.1.": "127.0.0.1", "0177.0.1": "127.0.0.1", "１２７.0.0.1": "127.0.0.1", "1e100.net": "1e100.net",

		"": "", ".": "", "a..b": "", "a.b..": "", "a b": "", "a/b": "", "a:0": "", "a:": "", "a:65536": "", "a:+1": "", ":80": "", "me@a.b": "",
		"*.com": "", "*a.com": "", "a.*.com": "", "*.1.2.3.4": "", "1.2.3.256": "", "1.2.3.4.5": "", "08.1": "", "fe80::1%eth0": "", "[::1": "",
	} {
		if p, err := Parse(typed); p.String() != want || (err == nil) != (want != "") {
			t.Errorf("Parse(%q) = %q, %v; want %q", typed, p, err, want)
		}
	}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		pattern, host string
		want          bool
	}{
		{"a.com", "A.com.:8", true}, {"a.com:443", "a.com:80", false}, {"a.com:443", "a.com", false}, {"a.com", "b.a.com", false},
		{"*.a.com", "c.b.a.com:1", true}, {"*.a.com", "a.com", false}, {"*.a.com", "ba.com", false}, {"*.a.com", "b.a.com.evil.net", false},
		{"*", "a.com", true}, {"*", "203.0.113.7", true}, {"*", "localhost", false}, {"*", "0x7f.1", false}, {"*", "nas", false},
		{"*", "db.internal", false}, {"*", "[2002:a00:1::]", false}, {"*", "[::]", false}, {"localhost", "127.0.0.1", false},
	} {
		p, _ := Parse(c.pattern)
		if other, err := Parse(c.host); err != nil || p.Covers(other) != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"*.a.com:80", "[::1]:1", "0x7f.1", "https://ü.example/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		p, err := Parse(typed)
		if again, _ := Parse(p.String()); err == nil && (again != p || !p.Covers(p)) {
			t.Errorf("%q gives %v, then %v", typed, p, again)
		}
	})
}
