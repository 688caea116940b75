package config

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/knack-skills/knack/internal/json5"
)

// Decode stores the value at path in what into points to, much as
// encoding/json does: fields match by json tag or by name in any case, and
// unknown keys are ignored. What is absent or null is left as it was, so set
// defaults first. Use [Secret] for credentials. A wrong type is an [*Error].
func (c *Config) Decode(path string, into any) error {
	keys, err := parsePath(path)
	if err != nil {
		return err
	}
	target := reflect.ValueOf(into)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("decode %s: need a pointer, not %T", path, into)
	}
	n := c.root
	for i, key := range keys {
		if _, isIndex := index(key); n.Kind != json5.Object && n.Kind != json5.Null && !isIndex {
			return n.mustBe("an object", keys[:i])
		}
		if n = n.child(key); n == nil {
			return nil
		}
	}
	return n.decode(target.Elem(), keys)
}

func (n *node) mustBe(what string, path keyPath) error {
	return n.errorf("%s must be %s, not %s", path, what, n.Kind)
}

// decode is written by hand because encoding/json cannot say where in which file a value came from.
func (n *node) decode(v reflect.Value, path keyPath) error {
	if n.Kind == json5.Null {
		return nil
	}
	switch target := v.Addr().Interface().(type) {
	case *Secret:
		return n.decodeSecret(target, path)
	case *any:
		*target = n.plain()
		return nil
	case json.Unmarshaler, encoding.TextUnmarshaler:
		data, err := json.Marshal(n.plain())
		if err == nil {
			err = json.Unmarshal(data, target)
		}
		if err != nil {
			return n.errorf("%s: %v", path, err)
		}
		return nil
	}
	if v.Kind() == reflect.Pointer {
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return n.decode(v.Elem(), path)
	}
	want, ok := kindFor(v)
	if !ok {
		return fmt.Errorf("decode %s: cannot fill a %s", path, v.Type())
	}
	if n.Kind != want {
		return n.mustBe(want.String(), path)
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(n.Bool)
	case reflect.String:
		v.SetString(n.text)
	case reflect.Slice:
		return n.decodeSlice(v, path)
	case reflect.Map:
		return n.decodeMap(v, path)
	case reflect.Struct:
		return n.decodeStruct(v, path)
	default:
		return n.decodeNumber(v, path)
	}
	return nil
}

func kindFor(v reflect.Value) (json5.Kind, bool) {
	switch v.Kind() {
	case reflect.Bool:
		return json5.Bool, true
	case reflect.String:
		return json5.String, true
	case reflect.Slice:
		return json5.Array, true
	case reflect.Struct:
		return json5.Object, true
	case reflect.Map:
		return json5.Object, v.Type().Key() == reflect.TypeFor[string]()
	default:
		return json5.Number, v.CanInt() || v.CanUint() || v.CanFloat()
	}
}

// maxWhole is the largest whole number that JavaScript holds exactly.
const maxWhole = 1<<53 - 1

func (n *node) decodeNumber(v reflect.Value, path keyPath) error {
	switch f := n.Number; {
	case v.CanFloat():
		v.SetFloat(f)
	case f != math.Trunc(f):
		return n.errorf("%s must be a whole number", path)
	case v.CanInt() && math.Abs(f) <= maxWhole && !v.OverflowInt(int64(f)):
		v.SetInt(int64(f))
	case v.CanUint() && 0 <= f && f <= maxWhole && !v.OverflowUint(uint64(f)):
		v.SetUint(uint64(f))
	default:
		return n.errorf("%s is out of range", path)
	}
	return nil
}

func (n *node) decodeSlice(v reflect.Value, path keyPath) error {
	v.Set(reflect.MakeSlice(v.Type(), len(n.items), len(n.items)))
	for i, item := range n.items {
		if err := item.decode(v.Index(i), path.with(strconv.Itoa(i))); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) decodeMap(v reflect.Value, path keyPath) error {
	if v.IsNil() {
		v.Set(reflect.MakeMapWithSize(v.Type(), len(n.keys)))
	}
	for _, key := range n.keys {
		value := reflect.New(v.Type().Elem()).Elem()
		if err := n.members[key].decode(value, path.with(key)); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(key), value)
	}
	return nil
}

func (n *node) decodeStruct(v reflect.Value, path keyPath) error {
	for field, value := range v.Fields() {
		tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && tag == "" && value.Kind() == reflect.Struct {
			if err := n.decodeStruct(value, path); err != nil {
				return err
			}
			continue
		}
		if !field.IsExported() || tag == "-" {
			continue
		}
		for _, key := range n.keys {
			if !strings.EqualFold(key, cmp.Or(tag, field.Name)) {
				continue
			}
			if err := n.members[key].decode(value, path.with(key)); err != nil {
				return err
			}
		}
	}
	return nil
}
