package formats

import "slices"

// moreReaders come before the other readers.
var moreReaders = slices.Concat(refusals, []reader{workbookReader{}, doccanoZipReader{}, luReader{}})

// moreExports come after the other jsonExports.
var moreExports = slices.Concat(refusedExports, []jsonExport{
	{isLUIS, readLUIS},
	{isCLU, readCLU},
	{isNLPjs, readNLPjs},
	{isPatterns, readPatterns},
	{isIntentMap, readIntentMap},
})
