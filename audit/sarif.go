package audit

import (
	"encoding/json"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/knack-skills/knack/audit/internal/content"
)

type object = map[string]any

// WriteSARIF writes the reports as one SARIF 2.1.0 log. A file's address starts with its report's
// Path, so make that relative to the repository's root for a code-scanning service.
func WriteSARIF(w io.Writer, reports ...*Report) error {
	rules, results := []object{}, []object{}
	index := map[string]int{}
	for _, r := range reports {
		for _, f := range r.Findings {
			if _, ok := index[f.Rule]; !ok {
				index[f.Rule] = len(rules)
				rules = append(rules, sarifRule(f.Rule))
			}
			results = append(results, sarifResult(r, f, index[f.Rule]))
		}
	}
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":    object{"driver": object{"name": "knack", "rules": rules, "properties": object{"rulesVersion": RulesVersion}}},
			"results": results,
		}},
	})
}

func sarifRule(id string) object {
	about := summarize(id)
	return object{
		"id":                   id,
		"shortDescription":     object{"text": about.Title},
		"help":                 object{"text": about.Fix},
		"defaultConfiguration": object{"level": about.Severity.sarifLevel()},
		"properties":           object{"tags": []string{"security"}},
	}
}

func sarifResult(r *Report, f Finding, ruleIndex int) object {
	message := f.Message
	if f.Evidence != "" {
		message += ": " + f.Evidence
	}
	// A viewer cannot open a member of an archive, so the archive stands for it.
	file, _, inArchive := strings.Cut(f.File, content.MemberSeparator)
	location := object{"artifactLocation": object{"uri": fileURI(r.Path, file)}}
	if inArchive {
		message = f.Place() + ": " + message
	} else if f.Line > 0 {
		location["region"] = object{"startLine": f.Line}
	}
	// In a SARIF message brackets make a link, and braces a placeholder.
	message = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(message)
	result := object{
		"ruleId":     f.Rule,
		"ruleIndex":  ruleIndex,
		"level":      f.Severity.sarifLevel(),
		"message":    object{"text": message},
		"locations":  []object{{"physicalLocation": location}},
		"properties": object{"skill": r.Name, "severity": f.Severity},
	}
	if f.Accepted {
		result["suppressions"] = []object{{"kind": "external", "status": "accepted"}}
	}
	return result
}

func fileURI(dir, file string) string {
	u := url.URL{Path: path.Join(filepath.ToSlash(dir), file)}
	if filepath.IsAbs(dir) {
		u.Scheme, u.Path = "file", path.Join("/", u.Path)
	}
	return u.String()
}

func (s Severity) sarifLevel() string {
	switch {
	case s >= High:
		return "error"
	case s == Medium:
		return "warning"
	}
	return "note"
}
