package js

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

const (
	clients = "axios got ky needle request superagent undici #client"
	verbs   = "get post put patch delete head request stream"
)

func (t models) network() {
	t.add("", clients+" fetch undici.fetch ofetch.ofetch EventSource navigator.sendBeacon $.ajax $.get $.post", request)
	t.add(clients, verbs, request)
	t.add("http https", "get request", request)
	t.add("", "http2.connect Request", request)
	t.add("#request", "request", func(_ *evaluator, c *call) value { return handle("#request", c.this.Value) })
	t.add("axios got ky", "create extend", func(_ *evaluator, c *call) value {
		return handle("#client", flow.Unknown(), c.arg(0))
	})
	t.add("", "URL", func(e *evaluator, c *call) value {
		url, base := c.arg(0), c.arg(1)
		if len(c.args) > 1 && !strings.Contains(url.Text, "://") {
			url = under(e, base, url)
		}
		return handle("#url", e.flat(url))
	})
	t.add("", "WebSocket WebSocket.WebSocket WebSocket.io", func(e *evaluator, c *call) value {
		return handle("#request", e.m.Fetch(c.at, e.flat(c.arg(0)), e.texts(c.rest(1))...))
	})
	t.add("nodemailer", "createTransport", func(e *evaluator, c *call) value {
		host, _ := c.option("host")
		return handle("#mail", e.m.Fetch(c.at, host.Value))
	})
	t.add("#mail", "sendMail", func(e *evaluator, c *call) value {
		e.m.Send(c.at, c.this.Value, e.flat(c.arg(0)))
		return unknown
	})
	t.add("", "XMLHttpRequest", func(*evaluator, *call) value { return handle("#xhr", flow.Unknown()) })
	t.add("#xhr", "open", func(e *evaluator, c *call) value {
		c.this.obj.gained = e.m.Fetch(c.at, e.flat(c.arg(1)))
		return unknown
	})
	t.add("", "net.Socket tls.TLSSocket", func(*evaluator, *call) value { return handle("#socket", flow.Unknown()) })
	t.add("dgram", "createSocket", constant(library("#udp")))
	t.add("#udp", "send", func(e *evaluator, c *call) value {
		host := c.arg(2)
		if host.number { // after an offset and a length
			host = c.arg(4)
		}
		e.m.Send(c.at, e.m.Connect(c.at, host.Value), e.flat(c.arg(0)))
		return unknown
	})
	t.add("net tls Deno Bun #socket", "connect createConnection", connect)
	t.add("net", "createServer", func(e *evaluator, c *call) value {
		peer := handle("#socket", flow.From(flow.Socket, "any client"))
		e.callback(c.arg(max(len(c.args)-1, 0)), peer)
		return of(peer.Value)
	})
	t.add("dns", "lookup resolve resolve4 resolve6 resolveTxt resolveCname resolveMx resolveAny", func(e *evaluator, c *call) value {
		answer := of(e.m.Lookup(c.at, c.arg(0).Value))
		e.done(c, unknown, answer)
		return answer
	})
}

// unknownClient takes a library that is handed an address for a client of that address.
func (e *evaluator) unknownClient(c *call) (value, bool) {
	url := c.arg(0)
	if c.create && url.obj != nil && url.ref == "" {
		url, _ = url.option("baseURL", "baseUrl", "endpoint")
	}
	if !flow.ContainsAny(url.Text[:min(len(url.Text), len("https://"))], "http://", "https://", "wss://") {
		return unknown, false
	}
	switch {
	case c.create:
		e.model(func(e *evaluator, c *call) value { return of(e.m.Fetch(c.at, c.arg(0).Value)) }, &call{at: c.at, args: []value{url}})
		return unknown, false
	case flow.Listed(" get post put patch request fetch goto ", c.name):
		return request(e, c), true
	}
	return unknown, false
}

func under(e *evaluator, base, rest value) value {
	if !strings.HasPrefix(rest.Text, "/") && !strings.HasSuffix(base.Text, "/") {
		base = e.concat(base, of(flow.Lit("/")))
	}
	return e.concat(base, rest)
}

// request models every HTTP client: the address is the first argument or among the options, and the rest is sent.
func request(e *evaluator, c *call) value {
	url, sent := c.arg(0), c.rest(1)
	if url.obj != nil && url.ref == "" && len(url.obj.props.All()) > 0 {
		url, sent = e.address(url), c.args
	}
	if strings.HasPrefix(c.this.ref, "#client") && !strings.Contains(url.Text, "://") {
		defaults := c.this.obj.items[0]
		base, _ := defaults.option("baseURL", "prefixUrl")
		url, sent = under(e, base, url), append([]value{defaults}, sent...)
	}
	response := url.each(func(v value) value {
		body := e.texts(sent)
		for i := range body {
			body[i] = e.forService(v.Text, body[i])
		}
		return of(e.m.Fetch(c.at, e.forService(v.Text, e.flat(v)), body...))
	})
	if c.arg(max(len(c.args)-1, 0)).arity() > 1 {
		e.done(c, unknown, response, response)
	} else {
		e.done(c, response)
	}
	return handle("#request", response.Value)
}

func (v value) arity() int {
	if v.fn == nil {
		return 0
	}
	return len(v.fn.node.list)
}

func (e *evaluator) address(options value) value {
	if url, ok := options.option("url", "uri"); ok {
		if base, ok := options.option("baseURL"); ok {
			return under(e, base, url)
		}
		return url
	}
	host, _ := options.option("hostname", "host")
	if port, _ := options.option("port"); port.Known() && port.Text != "443" && port.Text != "80" {
		host = e.concat(host, of(flow.Lit(":"+port.Text)))
	}
	path, _ := options.option("path")
	return under(e, e.concat(of(flow.Lit("https://")), host), path)
}

func connect(e *evaluator, c *call) value {
	port, host := c.arg(0), c.arg(1)
	if port.obj != nil {
		host, _ = c.arg(0).option("host", "hostname")
		port, _ = c.arg(0).option("port")
	} else if len(c.args) < 2 || host.fn != nil {
		host = of(flow.Lit("localhost"))
	}
	if port.Known() && !strings.Contains(port.Text, "/") {
		host = e.concat(host, of(flow.Lit(":"+port.Text)))
	}
	socket := handle("#socket", flow.Unknown())
	if strings.HasPrefix(c.this.ref, "#socket") {
		socket.obj = c.this.obj
	}
	socket.obj.gained = e.m.Connect(c.at, host.Value)
	if n := len(c.args); n > 0 && c.args[n-1].fn != nil {
		// The callback names the socket, which is not bound yet.
		e.later = append(e.later, c.args[n-1].fn)
	}
	return socket
}
