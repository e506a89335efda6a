package subword

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// MaxJSONBytes is the size of the largest tokenizer.json that Compile takes. XLM-R's has 9 to 17 MB.
const MaxJSONBytes = 64 << 20

const (
	maxIDs           = 1 << 20 // LaBSE has half as many
	maxTokenBytes    = 256     // multilingual BERT's longest has 60
	maxSettingsBytes = 2 << 20 // all but the vocabulary and merges; a character map takes 0.3 MB
	maxSettings      = 1 << 16 // values among them, each of which may become a struct; an added token has 7
	maxScoreBytes    = 64
)

// tokenizerFile is what matters of a tokenizer.json. Truncation and padding are left to the caller.
type tokenizerFile struct {
	AddedTokens   []addedToken   `json:"added_tokens"`
	Normalizer    *normalizer    `json:"normalizer"`
	PreTokenizer  *preTokenizer  `json:"pre_tokenizer"`
	PostProcessor *postProcessor `json:"post_processor"`
	Model         *model         `json:"model"`
}

type addedToken struct {
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word"`
	LStrip     bool   `json:"lstrip"`
	RStrip     bool   `json:"rstrip"`
	Normalized bool   `json:"normalized"`
}

type normalizer struct {
	Type               string                 `json:"type"`
	CleanText          bool                   `json:"clean_text"`
	HandleChineseChars bool                   `json:"handle_chinese_chars"`
	StripAccents       *bool                  `json:"strip_accents"`
	Lowercase          bool                   `json:"lowercase"`
	CharsMap           []byte                 `json:"precompiled_charsmap"`
	StripLeft          bool                   `json:"strip_left"`
	StripRight         bool                   `json:"strip_right"`
	Pattern            struct{ Regex string } `json:"pattern"`
	Content            string                 `json:"content"`
	Steps              []normalizer           `json:"normalizers"`
}

type preTokenizer struct {
	Type           string         `json:"type"`
	Replacement    string         `json:"replacement"`
	AddPrefixSpace *bool          `json:"add_prefix_space"`
	PrependScheme  string         `json:"prepend_scheme"`
	Split          *bool          `json:"split"`
	Steps          []preTokenizer `json:"pretokenizers"`
}

type postProcessor struct {
	Type   string             `json:"type"`
	CLS    [2]json.RawMessage `json:"cls"` // the token and its id
	SEP    [2]json.RawMessage `json:"sep"`
	Single []struct {
		SpecialToken, Sequence *struct{ ID string }
	} `json:"single"`
	SpecialTokens map[string]struct{ IDs []uint32 } `json:"special_tokens"`
}

type model struct {
	Type         string  `json:"type"`
	UnknownToken string  `json:"unk_token"`
	Prefix       string  `json:"continuing_subword_prefix"`
	MaxWordRunes *uint32 `json:"max_input_chars_per_word"`
	UnknownID    *uint32 `json:"unk_id"`
	ByteFallback bool    `json:"byte_fallback"`

	vocabulary jx.Raw
	hasMerges  bool
}

// kind returns the model's type, which older files leave to be told from its fields.
func (m *model) kind() string {
	switch {
	case m.Type != "":
		return m.Type
	case m.hasMerges:
		return "BPE"
	case m.vocabulary.Type() == jx.Array:
		return "Unigram"
	case m.MaxWordRunes != nil:
		return "WordPiece"
	}
	return "WordLevel"
}

// parseFile sets the vocabulary aside unread, so that encoding/json, which is slow and allocates
// whatever it is told to, sees only the little that remains.
func parseFile(data []byte) (*tokenizerFile, error) {
	if len(data) > MaxJSONBytes {
		return nil, fmt.Errorf("it has %d bytes, and the limit is %d MiB", len(data), MaxJSONBytes>>20)
	}
	var split fileSplitter
	d := jx.DecodeBytes(bytes.TrimPrefix(data, []byte("\ufeff")))
	err := split.object(d, false)
	if errors.Is(err, errLargeSettings) {
		return nil, errLargeSettings
	}
	if err == nil && !errors.Is(d.Skip(), io.EOF) {
		err = errors.New("more follows its end")
	}
	if err != nil {
		return nil, fmt.Errorf("it is cut short or is not a JSON object (%.200s); download it again", err.Error())
	}
	if bytes.Count(split.settings.Bytes(), []byte(",")) > maxSettings {
		return nil, fmt.Errorf("apart from the vocabulary it has over %d values, the limit", maxSettings)
	}
	var file tokenizerFile
	if err := json.Unmarshal(split.settings.Bytes(), &file); err != nil {
		return nil, fmt.Errorf("a setting is not as Hugging Face writes it: %.200s", err.Error())
	}
	if file.Model == nil || split.vocabulary == nil {
		return nil, errors.New("it has no model.vocab")
	}
	file.Model.vocabulary, file.Model.hasMerges = split.vocabulary, split.hasMerges
	return &file, nil
}

var errLargeSettings = fmt.Errorf("apart from the vocabulary it has over %d MiB, the limit", maxSettingsBytes>>20)

type fileSplitter struct {
	settings   jx.Encoder
	vocabulary jx.Raw
	hasMerges  bool
}

func (s *fileSplitter) object(d *jx.Decoder, isModel bool) error {
	s.settings.ObjStart()
	defer s.settings.ObjEnd()
	return d.ObjBytes(func(d *jx.Decoder, name []byte) error {
		room := maxSettingsBytes - len(s.settings.Bytes()) - len(name)
		if room < 0 {
			return errLargeSettings
		}
		key := string(name)
		if !isModel && key == "model" {
			s.settings.FieldStart(key)
			return s.object(d, true)
		}
		d.Next() // passes white space, which Raw would keep
		value, err := d.Raw()
		switch {
		case err != nil:
			return err
		case isModel && key == "vocab":
			s.vocabulary = value
		case isModel && key == "merges":
			s.hasMerges = true
		case len(value) > room:
			return errLargeSettings
		default:
			s.settings.FieldStart(key)
			s.settings.Raw(value)
		}
		return nil
	})
}

// vocabulary is a model's entries and, for Unigram, their scores by id.
type vocabulary struct {
	entries []entry
	scores  []float64
}

var errManyIDs = fmt.Errorf("it has over %d tokens, the limit", maxIDs)

// reserve counts the entries, so that too many are refused before any is kept.
func (v *vocabulary) reserve(raw jx.Raw) (err error) {
	count := 0
	skip := func(d *jx.Decoder) error {
		count++
		return d.Skip()
	}
	d := jx.DecodeBytes(raw)
	if raw.Type() == jx.Array {
		err = d.Arr(skip)
	} else {
		err = d.ObjBytes(func(d *jx.Decoder, _ []byte) error { return skip(d) })
	}
	if count > maxIDs {
		return errManyIDs
	}
	v.entries = make([]entry, 0, count)
	return err
}

func (v *vocabulary) add(token []byte, id uint32) error {
	if err := checkToken(token); err != nil {
		return err
	}
	if id >= maxIDs {
		return fmt.Errorf("token %.40q has the id %d, and the limit is %d", token, id, maxIDs-1)
	}
	v.entries = append(v.entries, entry{string(token), id})
	return nil
}

func checkToken(token []byte) error {
	if len(token) > maxTokenBytes {
		return fmt.Errorf("token %q has %d bytes, and the limit is %d", token[:40], len(token), maxTokenBytes)
	}
	if !utf8.Valid(token) || bytes.ContainsRune(token, 0) {
		return fmt.Errorf("token %.40q holds a NUL or is not UTF-8", token)
	}
	return nil
}

// readWordPiece reads {"token": id, ...}.
func (v *vocabulary) readWordPiece(raw jx.Raw) error {
	return jx.DecodeBytes(raw).ObjBytes(func(d *jx.Decoder, token []byte) error {
		id, err := d.UInt32()
		if err != nil {
			return fmt.Errorf("the id of %q: %w", token[:min(len(token), 40)], err)
		}
		return v.add(token, id)
	})
}

// readUnigram reads [["token", score], ...].
func (v *vocabulary) readUnigram(raw jx.Raw) error {
	return jx.DecodeBytes(raw).Arr(func(d *jx.Decoder) error {
		token, score, err := readScored(d)
		if err != nil {
			return fmt.Errorf("entry %d is not a token and its score", len(v.entries))
		}
		v.scores = append(v.scores, score)
		return v.add(token, uint32(len(v.entries)))
	})
}

func readScored(d *jx.Decoder) (token []byte, score float64, err error) {
	fields := 0
	err = d.Arr(func(d *jx.Decoder) (err error) {
		fields++
		if fields == 1 {
			token, err = d.StrBytes()
		} else {
			score, err = readScore(d)
		}
		return err
	})
	if err == nil && fields != 2 {
		err = errors.New("not a pair")
	}
	return token, score, err
}

// readScore rounds as Hugging Face's JSON reader does: once for the digits, and again on dividing by a power of ten.
// The last bit decides between spellings that would otherwise tie, as those of a repeated character do.
func readScore(d *jx.Decoder) (float64, error) {
	d.Next()
	number, err := d.Raw()
	if err != nil {
		return 0, err
	}
	if len(number) > maxScoreBytes {
		return 0, strconv.ErrRange
	}
	whole, fraction, _ := bytes.Cut(number, []byte("."))
	digits, err := strconv.ParseInt(string(whole)+string(fraction), 10, 64)
	if err != nil { // an exponent, or more digits than any writer gives
		return strconv.ParseFloat(string(number), 64)
	}
	return float64(digits) / math.Pow10(len(fraction)), nil
}
