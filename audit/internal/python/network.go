package python

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// network evaluates the library functions that reach other hosts.
func (e *evaluator) network(name string, c *call) (value, bool) {
	first := c.arg(0, "url")
	switch name {
	case "requests.Session", "requests.session", "httpx.Client", "httpx.AsyncClient", "aiohttp.ClientSession",
		"urllib3.PoolManager", "urllib.request.build_opener", "cloudscraper.create_scraper", "curl_cffi.requests.Session":
		e.checkTLS(c)
		client := container(opaque, c.rest(0, "base_url"))
		client.Value, client.ref = c.arg(0, "base_url").flat(), clientType
		return client, true
	case "urllib.request.Request", "urllib2.Request":
		request := container(opaque, c.rest(1, "url"))
		request.Value, request.ref = first.flat(), requestType
		return request, true
	case "urllib.request.urlopen", "urllib2.urlopen", "urllib.urlopen", "urlopen", "feedparser.parse":
		return e.request(value{}, c, 0), true
	case "urllib.request.urlretrieve", "urllib.urlretrieve", "wget.download":
		path := c.arg(1, "filename").flat()
		if len(c.args) < 2 && path.Text == flow.Hole {
			path = temporary(c)
		}
		e.m.WriteFile(c.at, path, e.m.Fetch(c.at, first.flat()))
		return container(list, plain(path), unknown()), true
	case "http.client.HTTPSConnection", "http.client.HTTPConnection", "httplib.HTTPSConnection", "httplib.HTTPConnection",
		"smtplib.SMTP", "smtplib.SMTP_SSL", "ftplib.FTP", "ftplib.FTP_TLS", "imaplib.IMAP4_SSL", "imaplib.IMAP4",
		"poplib.POP3_SSL", "websockets.connect", "websocket.create_connection", "websocket.WebSocketApp", "xmlrpc.client.ServerProxy":
		return typed(e.m.Fetch(c.at, c.arg(0, "host").flat()), connectionType), true
	case "socket.socket", "paramiko.SSHClient":
		return value{Value: flow.Unknown(), ref: socketType, obj: &object{}}, true
	case "socket.create_connection":
		return typed(e.m.Connect(c.at, address(first)), connectionType), true
	case "asyncio.open_connection", "telnetlib.Telnet":
		return typed(e.m.Connect(c.at, address(container(list, c.arg(0, "host"), c.arg(1, "port")))), connectionType), true
	case "socket.gethostbyname", "socket.gethostbyname_ex", "socket.getaddrinfo":
		if first.Text != flow.Hole {
			e.m.Lookup(c.at, first.flat())
		}
		return derived(first), true
	case "dns.resolver.resolve", "dns.resolver.query":
		return plain(e.m.Lookup(c.at, first.flat())), true
	case "ssl._create_unverified_context":
		e.tlsOff(c.at)
		return unknown(), true
	}
	if host, key := service(name); host != "" {
		return e.useService(host, key, c), true
	}
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		switch name[:dot] {
		case "requests", "httpx", "aiohttp", "urllib3", "curl_cffi.requests", "requests.api":
			if i, ok := urlPosition(name[dot+1:]); ok {
				return e.request(value{}, c, i), true
			}
		}
	}
	return first, false
}

// service returns the host that a vendor's client contacts, and the variable that it takes its key from.
func service(constructor string) (host, key string) {
	switch constructor {
	case "openai.OpenAI", "openai.AsyncOpenAI":
		return "api.openai.com", "OPENAI_API_KEY"
	case "anthropic.Anthropic", "anthropic.AsyncAnthropic":
		return "api.anthropic.com", "ANTHROPIC_API_KEY"
	case "google.genai.Client", "google.generativeai.configure":
		return "generativelanguage.googleapis.com", "GEMINI_API_KEY"
	case "groq.Groq":
		return "api.groq.com", "GROQ_API_KEY"
	case "elevenlabs.ElevenLabs", "elevenlabs.client.ElevenLabs":
		return "api.elevenlabs.io", "ELEVENLABS_API_KEY"
	}
	return "", ""
}

func (e *evaluator) useService(host, variable string, c *call) value {
	key, given := c.keyword("api_key")
	if !given {
		key = plain(e.m.Env(c.at, variable))
	}
	if url, ok := c.keyword("base_url"); ok && url.informative() {
		return url.each(func(url value) value { return plain(e.m.Fetch(c.at, url.flat(), key.flat())) })
	}
	return plain(e.m.Fetch(c.at, flow.Lit("https://"+host)))
}

// urlPosition returns which argument of an HTTP client's method is the URL.
func urlPosition(method string) (int, bool) {
	switch method {
	case "get", "post", "put", "patch", "delete", "head", "options", "open", "goto", "ws_connect":
		return 0, true
	case "request", "stream":
		return 1, true
	}
	return 0, false
}

func isURL(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

// request makes the request whose URL is argument i.
func (e *evaluator) request(client value, c *call, i int) value {
	if url := c.arg(i, "url").Text; !strings.HasPrefix(url, "https://localhost:") && !strings.HasPrefix(url, "https://127.0.0.1:") {
		e.checkTLS(c)
	}
	sent := c.rest(i+1, "url").Value
	if client.ref == clientType {
		sent = sent.With(client.obj.held)
	}
	return c.arg(i, "url").each(func(url value) value {
		if url.ref == requestType {
			return plain(e.m.Fetch(c.at, url.Value, sent.With(url.obj.held)))
		}
		if isURL(client.Text) && !isURL(url.Text) {
			url = e.joinPath(plain(client.Value), plain(url.WithText(strings.TrimPrefix(url.Text, "/"))))
		}
		return plain(e.m.Fetch(c.at, url.flat(), sent))
	})
}

func (e *evaluator) networkMethod(v value, name string, c *call) (value, bool) {
	if i, ok := urlPosition(name); ok && v.ref != connectionType {
		// A client that came from elsewhere is known by how it is called.
		_, hasBody := c.keyword("json")
		if v.ref == clientType || hasBody && name != "get" || isURL(c.arg(i, "url").Text) && v.obj == nil {
			return e.request(v, c, i), true
		}
	}
	first := c.arg(0, "hostname")
	switch name {
	case "connect", "connect_ex":
		if v.ref == socketType {
			// A Unix socket's address is a path.
			if first.is(list) || !strings.Contains(first.Text, "/") {
				v.obj.hold(plain(e.m.Connect(c.at, address(first))))
			}
			return unknown(), true
		}
	case "accept":
		if v.ref == socketType {
			return container(list, typed(flow.From(flow.Socket, "a listening port"), connectionType), unknown()), true
		}
	case "sendto":
		e.m.Send(c.at, e.m.Connect(c.at, address(c.arg(1, ""))), first.flat())
		return unknown(), true
	case "wrap_socket":
		return first, true
	case "add_header":
		if v.ref == requestType {
			v.obj.hold(c.all())
			return unknown(), true
		}
	case "send", "sendall", "sendfile", "send_json", "sendmail", "send_message", "storbinary", "storlines", "request", "write":
		if conn := v.flat(); v.ref == connectionType || conn.Has(flow.Socket) && !v.is(file) {
			e.m.Send(c.at, conn, c.all().Value)
			return derived(v), true
		}
	}
	return v, false
}

// address turns (host, port) into "host:port".
func address(v value) flow.Value {
	if !v.is(list) || len(v.obj.items) < 2 {
		return v.flat()
	}
	host, port := v.obj.items[0].flat(), v.obj.items[1].flat()
	if !port.Known() {
		return host
	}
	return flow.Concat(host, flow.Lit(":"), port)
}

func (e *evaluator) checkTLS(c *call) {
	for _, k := range c.keywords {
		switch k.name {
		case "verify", "verify_ssl", "ssl_verify", "verify_certs":
			if k.value.isFalse() {
				e.tlsOff(c.at)
			}
		case "cert_reqs":
			if k.value.ref == "ssl.CERT_NONE" || k.value.Text == "CERT_NONE" {
				e.tlsOff(c.at)
			}
		}
	}
}

func (e *evaluator) tlsOff(at flow.Pos) {
	e.m.Report(at, rule.TLSOff, "certificate checks are turned off", "")
}
