package formats

// moreReaders come before the other readers.
var moreReaders []reader

// moreExports come after the other jsonExports.
var moreExports []jsonExport
