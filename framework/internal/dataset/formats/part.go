package formats

// part makes a file of a workbook's sheet or an archive's member. Like a file in a folder, it may not be data.
func (f *File) part(name string) *File {
	p := NewFile(f.ctx, f.Name+"["+name+"]", f.raw)
	p.Log, p.InFolder = f.Log, true
	return p
}

// takePart adds the rows of a part, and what was said of them.
func (f *File) takePart(p *File) {
	if f.Data.Language == "" {
		f.Data.Language = p.Data.Language
	}
	f.Data.Examples, f.Splits = append(f.Data.Examples, p.Data.Examples...), append(f.Splits, p.Splits...)
	f.Problems, f.Fatal = append(f.Problems, p.Problems...), append(f.Fatal, p.Fatal...)
	f.Notes = append(f.Notes, p.Notes...)
}
