package server

import (
	"bytes"
	"encoding/json"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/nlu"
)

// readData reads a body in any format that a file may have. The body's own pipeline is not read.
func readData(body []byte, part split.Name) (*nlu.Dataset, error) {
	name, body := unwrapJSON(body)
	data, _, err := dataset.Parse(name, body, dataset.Options{Split: part})
	if err != nil {
		return nil, badRequest("%v", err)
	}
	if len(data.Examples) == 0 {
		return nil, badRequest("the body has no examples; send Rasa YAML with an nlu key, or Rasa JSON")
	}
	return data, nil
}

// unwrapJSON returns the data of a training request in JSON, and what messages should call it. Rasa 3 reads
// such a request as the YAML that it also is. Rasa 2 takes the text of a data file under "nlu".
func unwrapJSON(body []byte) (name string, data []byte) {
	text := bytes.TrimPrefix(body, []byte("\uFEFF"))
	var request struct{ NLU json.RawMessage }
	if json.Unmarshal(text, &request) != nil || request.NLU == nil {
		return "body", body
	}
	var file string
	if json.Unmarshal(request.NLU, &file) == nil {
		return "body's nlu", []byte(file)
	}
	// Written again, it has none of the escapes and tabs that JSON allows and the YAML parser does not.
	var document any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&document)    // it has been decoded once
	data, _ = json.Marshal(document) // and so encodes
	return "body.yml", data
}
