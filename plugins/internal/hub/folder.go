package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const weightsFile = "model.safetensors"

func fromFolder(r Request) (string, error) {
	dir, err := absolute(r.Name)
	if err != nil {
		return "", err
	}
	needed := slices.Concat(r.Required, r.Later)
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("there is no folder %s; make it and put %s in it", dir, list(needed))
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", fmt.Errorf("it is a file; name the folder that has %s", list(needed))
	}
	var missing []string
	for _, file := range r.files() {
		err := r.check(file, filepath.Join(dir, file))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		if err != nil && slices.Contains(r.Required, file) {
			missing = append(missing, file)
		}
	}
	if len(missing) > 0 {
		hint := weightsHint(missing, func(file string) bool { return exists(filepath.Join(dir, file)) })
		return "", fmt.Errorf("files are missing: put %s in %s%s", list(missing), dir, hint)
	}
	return dir, nil
}

// weightsHint explains missing weights that the model has in a form that is not read. It is empty otherwise.
func weightsHint(missing []string, has func(file string) bool) string {
	const remedy = "; load it with transformers and call save_pretrained(folder, max_shard_size=\"100GB\"), " +
		"which writes one model.safetensors, then name that folder"
	switch {
	case !slices.Contains(missing, weightsFile):
		return ""
	case has("model.safetensors.index.json"), has("pytorch_model.bin.index.json"):
		return ". Its weights are sharded over several files, which are not read" + remedy
	case has("pytorch_model.bin"):
		return ". Its weights are only in pytorch_model.bin, a Python pickle, which is not read" + remedy
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
