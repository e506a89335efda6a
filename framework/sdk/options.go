package sdk

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/nluhost/nluhost/framework/pluginpb"
)

// option is a tagged field of a plugin's struct.
type option struct {
	name  string
	tag   reflect.StructTag
	value reflect.Value
}

func optionsOf(instance any) []option {
	value := reflect.ValueOf(instance)
	if value.Kind() != reflect.Pointer || value.Elem().Kind() != reflect.Struct {
		return nil
	}
	var options []option
	for _, field := range reflect.VisibleFields(value.Elem().Type()) {
		v, err := value.Elem().FieldByIndexErr(field.Index)
		if err != nil || !field.IsExported() || field.Tag.Get("help") == "" {
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			name = strings.ToLower(field.Name)
		}
		options = append(options, option{name, field.Tag, v})
	}
	return options
}

func (o option) describe() (*pluginpb.Option, error) {
	value, err := json.Marshal(o.value.Interface())
	least, minErr := o.bound("min")
	most, maxErr := o.bound("max")
	if err := errors.Join(err, minErr, maxErr); err != nil {
		return nil, fmt.Errorf("option %q: %w", o.name, err)
	}
	return &pluginpb.Option{
		Name: o.name, Type: schemaType(o.value.Type()), Help: o.tag.Get("help"), DefaultJson: string(value),
		Min: least, Max: most, Path: o.tag.Get("path") == "true", PathOrName: o.tag.Get("path") == "or-name",
		Choices: strings.FieldsFunc(o.tag.Get("choices"), func(r rune) bool { return r == ',' }),
		Shared:  o.tag.Get("shared") == "true",
	}, nil
}

func (o option) bound(key string) (*float64, error) {
	text, ok := o.tag.Lookup(key)
	if !ok {
		return nil, nil
	}
	bound, err := strconv.ParseFloat(text, 64)
	return &bound, err
}

func schemaType(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return schemaType(t.Elem())
	case kind == reflect.Bool:
		return "boolean"
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return "integer"
	case kind == reflect.Float32 || kind == reflect.Float64:
		return "number"
	case kind == reflect.Slice || kind == reflect.Array:
		return "array"
	case kind == reflect.Map || kind == reflect.Struct:
		return "object"
	}
	return "string"
}

// configure sets an instance's options from a JSON object, then lets the instance check them.
func configure(instance any, object string) error {
	var given map[string]json.RawMessage
	if object != "" {
		if err := json.Unmarshal([]byte(object), &given); err != nil {
			return err
		}
	}
	var problems []error
	for _, o := range optionsOf(instance) {
		raw, ok := given[o.name]
		if !ok {
			continue
		}
		// Decoding into a list would mix the user's items with those of the default.
		if o.value.Kind() == reflect.Slice {
			o.value.SetZero()
		}
		decoder := json.NewDecoder(strings.NewReader(string(raw)))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(o.value.Addr().Interface()); err != nil {
			problems = append(problems, &OptionError{o.name, decodeMessage(err)})
		}
	}
	if validator, ok := instance.(Validator); ok && problems == nil {
		return validator.Validate()
	}
	return errors.Join(problems...)
}

func decodeMessage(err error) string {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return strings.TrimSpace(fmt.Sprintf("%s holds a value of type %s where %s is needed",
			mismatch.Field, mismatch.Value, schemaType(mismatch.Type)))
	}
	return strings.TrimPrefix(err.Error(), "json: ")
}

// problemsOf takes joined errors apart, so that the host can place each in the config.
func problemsOf(err error) []*pluginpb.Problem {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var problems []*pluginpb.Problem
		for _, each := range joined.Unwrap() {
			problems = append(problems, problemsOf(each)...)
		}
		return problems
	}
	if mistake, ok := errors.AsType[*OptionError](err); ok {
		return []*pluginpb.Problem{{Option: mistake.Option, Message: mistake.Message}}
	}
	return []*pluginpb.Problem{{Message: err.Error()}}
}
