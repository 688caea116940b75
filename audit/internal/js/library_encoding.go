package js

import (
	"strconv"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

func (t models) encodings() {
	t.add("", "atob", decoder("base64"))
	t.add("", "decodeURIComponent decodeURI unescape", func(e *evaluator, c *call) value {
		if !strings.Contains(c.arg(0).Text, "%") {
			return c.arg(0)
		}
		return decoder("url")(e, c)
	})
	t.add("zlib", "gunzip unzip", decoder("gzip"))
	t.add("zlib", "inflate", decoder("zlib"))
	t.add("zlib", "inflateRaw brotliDecompress", decoder("compression"))
	t.add("", "crypto.createDecipheriv crypto.createDecipher crypto.subtle.decrypt crypto.privateDecrypt crypto-js.AES.decrypt CryptoJS.AES.decrypt",
		func(e *evaluator, c *call) value { return of(e.m.Decode(c.at, "encryption", flow.Unknown())) })
	t.add("", "Buffer Buffer.from Uint8Array Uint8Array.from", func(e *evaluator, c *call) value {
		switch encoding := strings.TrimSuffix(c.arg(1).Text, "url"); {
		case encoding == "base64" || encoding == "hex":
			return of(e.m.Decode(c.at, encoding, e.flat(c.arg(0))))
		case c.arg(0).isArray():
			return e.characters(c.arg(0).obj.items)
		}
		return c.arg(0)
	})
	t.add("", "TextDecoder", constant(library("TextDecoder")))
	t.add("TextDecoder", "decode", firstArgument)
	t.add("String", "fromCharCode fromCodePoint", func(e *evaluator, c *call) value { return e.characters(c.args) })
	t.add("", "parseInt", func(_ *evaluator, c *call) value {
		base, ok := c.arg(1).int()
		if !ok {
			base = 10
		}
		if n, err := strconv.ParseInt(c.arg(0).Text, base, 32); err == nil {
			return integer(int(n))
		}
		return unknown
	})
}

func decoder(encoding string) model {
	return func(e *evaluator, c *call) value {
		v := of(e.m.Decode(c.at, encoding, e.flat(c.arg(0))))
		e.done(c, unknown, v)
		return v
	}
}

func (e *evaluator) characters(codes []value) value {
	e.budget -= len(codes)
	var text strings.Builder
	for _, code := range codes {
		if n, err := strconv.ParseInt(code.Text, 10, 32); err == nil {
			text.WriteRune(rune(n))
		} else {
			text.WriteString(flow.Hole)
		}
	}
	return of(e.mix(codes...).WithText(text.String()).Tainted(flow.Decoded, "character codes"))
}
