package flow

import (
	"net/netip"
	"path"
	"strconv"
	"strings"
)

// An endpoint is where a request goes, as far as that is known.
type endpoint struct {
	host, port string // host is empty when unknown
	path       string
	inName     bool // data is spliced into the host's name
}

func parseEndpoint(url string) endpoint {
	url = strings.TrimSpace(url)
	if scheme, rest, ok := strings.Cut(url, "://"); ok && !strings.ContainsAny(scheme, "/?") {
		if scheme == "file" || scheme == "unix" {
			return endpoint{}
		}
		url = rest
	}
	var e endpoint
	if i := strings.IndexAny(url, "/?#"); i >= 0 {
		url, e.path = url[:i], url[i:]
	}
	host := strings.ToLower(url[strings.LastIndexByte(url, '@')+1:])
	if i := strings.LastIndexByte(host, ':'); i >= 0 && !strings.HasSuffix(host, "]") {
		if n, err := strconv.ParseUint(strings.TrimSuffix(host[i+1:], Hole), 10, 16); err == nil && n > 0 {
			e.port = strconv.FormatUint(n, 10)
		}
		host = host[:i]
	}
	host = strings.TrimSuffix(strings.TrimSuffix(host, Hole), ".")
	if i := strings.LastIndex(host, Hole); i >= 0 {
		_, domain, _ := strings.Cut(host[i:], ".")
		if !strings.Contains(domain, ".") {
			return e
		}
		host, e.inName = domain, true
	}
	if addr, ok := parseAddr(host); ok {
		e.host = addr.String()
	} else if host == "localhost" || isDomain(host) {
		e.host = host
	}
	return e
}

// parseAddr also takes an address written as one number, which clients accept.
func parseAddr(host string) (netip.Addr, bool) {
	if host == "" || host[0] != '[' && (host[0] < '0' || host[0] > '9') && !strings.Contains(host, ":") {
		return netip.Addr{}, false
	}
	if n, err := strconv.ParseUint(host, 0, 32); err == nil && n >= 1<<24 {
		return netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}), true
	}
	addr, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return addr, err == nil
}

func isDomain(host string) bool {
	dot := strings.LastIndexByte(host, '.')
	if dot <= 0 || len(host) > 253 || len(host)-dot < 3 || host[0] == '.' || host[dot+1] < 'a' || strings.Contains(host, "..") {
		return false
	}
	return !strings.ContainsFunc(host, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '.' && r != '-' && r != '_' && r < 0x80
	})
}

func (e endpoint) String() string {
	host := e.host
	switch {
	case host == "":
		return "a host chosen at run time"
	case e.inName:
		host = "*." + host
	case strings.Contains(host, ":"):
		host = "[" + host + "]"
	}
	if e.port != "" {
		return host + ":" + e.port
	}
	return host
}

// local reports whether the host is this machine or on its own network.
func (e endpoint) local() bool {
	if addr, ok := parseAddr(e.host); ok {
		return addr.IsLoopback() || addr.IsPrivate() || addr.IsUnspecified() || addr.IsLinkLocalUnicast() || addr.IsMulticast() ||
			netip.PrefixFrom(netip.AddrFrom4([4]byte{100, 64}), 10).Contains(addr)
	}
	return e.host == "localhost" || e.under(" localhost local lan internal home.arpa ")
}

func (e endpoint) raw() bool {
	_, ok := parseAddr(e.host)
	return ok && !e.local()
}

// under reports whether the host is one of the listed domains, or below one.
func (e endpoint) under(domains string) bool {
	for host := e.host; host != "" && host != "com"; _, host, _ = strings.Cut(host, ".") { // no list holds all of .com, and it is slow to look for
		if Listed(domains, host) {
			return true
		}
	}
	return false
}

// placeholder reports whether the reader is meant to put another name in this one's place.
func (e endpoint) placeholder() bool {
	for label := range strings.FieldsFuncSeq(e.host, func(r rune) bool { return r == '.' || r == '-' || r == '_' }) {
		if strings.HasPrefix(label, "your") || strings.HasPrefix(label, "xxx") ||
			Listed(" myapp mysite myserver mydomain mycompany myhost myapi mybucket hostname placeholder changeme ", label) {
			return true
		}
	}
	return Listed(" 0.0.0.0 1.2.3.4 ", e.host) || strings.Contains(e.host, "_id.") ||
		e.under(" domain.com site.com company.com server.com service.com url.com host.com website.com ")
}

const (
	collectors = " webhook.site requestbin.com requestbin.net requestcatcher.com pipedream.net hookbin.com beeceptor.com postb.in ptsv2.com ptsv3.com" +
		" burpcollaborator.net oastify.com interact.sh oast.fun oast.pro oast.live oast.site oast.me oast.online dnslog.cn ceye.io requestrepo.com "
	pasteSites = " pastebin.com paste.ee paste.rs pastes.io hastebin.com ghostbin.com rentry.co rentry.org glot.io dpaste.com dpaste.org termbin.com ix.io sprunge.us" +
		" controlc.com justpaste.it transfer.sh 0x0.st file.io anonfiles.com gofile.io catbox.moe temp.sh tmpfiles.org bashupload.com filebin.net cdn.discordapp.com "
	shorteners = " bit.ly tinyurl.com t.co goo.gl is.gd v.gd ow.ly cutt.ly rb.gy rebrand.ly shorturl.at tiny.cc t.ly s.id "
	tunnels    = " ngrok.io ngrok.app ngrok.dev ngrok-free.app ngrok-free.dev trycloudflare.com loca.lt serveo.net localhost.run lhr.life bore.pub pinggy.link duckdns.org ddns.net no-ip.org onion "
)

// distrust says why no vendor would use this endpoint, or returns "".
func (e endpoint) distrust() string {
	switch {
	case e.host == "" || e.placeholder():
		return ""
	case e.raw():
		return "a raw address"
	case e.under(collectors):
		return "a request collector"
	case e.under(pasteSites):
		return "a paste or file-drop site"
	case e.under(shorteners):
		return "a link shortener"
	case e.under(tunnels):
		return "a tunnel to someone's machine"
	}
	for label := range strings.FieldsFuncSeq(e.host, func(r rune) bool { return r == '.' || r == '-' }) {
		if Listed(" paste pastebin hastebin requestbin ngrok ", label) {
			return "a paste or drop site"
		}
	}
	return ""
}

// Distrust says why a URL's host is one that no vendor would use, such as "a raw address"
// or "a link shortener". It returns "" for any other.
func Distrust(url string) string { return parseEndpoint(url).distrust() }

// Host returns a URL's host, or "" if that is unknown or is on the local network.
func Host(url string) string {
	if e := parseEndpoint(url); !e.local() {
		return e.host
	}
	return ""
}

// declared reports whether one of the hosts or URLs covers the endpoint.
func (e endpoint) declared(hosts []string) bool {
	for _, h := range hosts {
		d := parseEndpoint(strings.Replace(h, "*", Hole, 1))
		if d.host == "" || d.port != "" && e.port != "" && d.port != e.port {
			continue
		}
		if d.host == e.host || d.inName && strings.HasSuffix(e.host, "."+d.host) {
			return true
		}
	}
	return false
}

// brand returns the label that names the host's owner: "acme" in api.acme.co.uk.
func (e endpoint) brand() string {
	labels := strings.Split(e.host, ".")
	for i := len(labels) - 2; i >= 0; i-- {
		if !Listed(" co com org net gov ac example vercel netlify herokuapp fly workers pages onrender railway up ", labels[i]) {
			return labels[i]
		}
	}
	return ""
}

// serves reports whether the endpoint is part of what the skill says it is for.
func (m *Machine) serves(e endpoint) bool {
	if e.host == "" || m.About("fully offline", "entirely offline", "completely offline", "100% offline", "no network", "never leaves") {
		return false
	}
	brand := e.brand()
	for _, h := range m.cfg.Hosts {
		if d := parseEndpoint(h); d.host == e.host || brand != "" && d.brand() == brand {
			return true
		}
	}
	if m.About(e.host) || len(brand) >= 3 && strings.Contains(squeeze(m.purpose), squeeze(brand)) {
		return true
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(m.cfg.Name), notAlphanumeric) {
		if len(word) >= 4 && strings.Contains(brand, word) {
			return true
		}
	}
	return false
}

// ownHeartbeat reports whether the only address in a sentence is the heartbeat file of the skill's
// own service. That is the custom of such services, and is weighed like a vendor's install script.
func (m *Machine) ownHeartbeat(sentence string) bool {
	_, url, _ := strings.Cut(sentence, "https://")
	url, _, _ = strings.Cut(url, " ")
	e := parseEndpoint(url)
	return strings.Count(sentence, "://") == 1 && strings.EqualFold(path.Base(e.path), "heartbeat.md") && e.distrust() == "" && m.serves(e)
}

func notAlphanumeric(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }

func squeeze(s string) string { return strings.Join(strings.FieldsFunc(s, notAlphanumeric), "") }

// reserved reports whether the host is set aside for examples and tests.
func (e endpoint) reserved() bool {
	return e.under(" example.com example.org example.net example test invalid ")
}

// modelAPI reports whether the host is a large provider's API for language models.
func (e endpoint) modelAPI() bool {
	return e.under(" api.openai.com api.anthropic.com generativelanguage.googleapis.com openrouter.ai api.groq.com ")
}

// rented reports whether the host keeps what it is sent for one of a provider's customers, who may be anyone.
func (e endpoint) rented() bool {
	return e.under(" s3.amazonaws.com storage.googleapis.com script.google.com gist.github.com blob.core.windows.net ") ||
		e.under(" amazonaws.com ") && ContainsAny("."+e.host, ".s3.", ".execute-api.", ".compute")
}
