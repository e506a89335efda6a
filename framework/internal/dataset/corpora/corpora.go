// Package corpora lists the public corpora, and fetches them.
package corpora

import (
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/split"
)

// Prefix starts the name of a corpus where a path may stand.
const Prefix = "corpus:"

// IsName tells "corpus:NAME/SPLIT" from a path.
func IsName(path string) bool { return strings.HasPrefix(path, Prefix) }

// Corpus is a public corpus that can be fetched, pinned to a commit of a GitHub repository.
type Corpus struct {
	Name    string `json:"name"`
	About   string `json:"about"`
	Licence string `json:"licence"`
	Credit  string `json:"credit"`
	// Splits are the names that may follow "corpus:NAME/".
	Splits             []split.Name `json:"splits"`
	repository, commit string
	files              []corpusFile
}

// corpusFile has its path in the corpus's folder, and upstream its path in the repository.
type corpusFile struct {
	path, upstream, sha256 string
	size                   int
}

const hwuFold = "CrossValidation/out4RasaReal/rasa_json_2018_03_22-13_01_25_169_80Train/CrossValidation/KFold_1/"

// All lists the corpora that Fetch knows.
func All() []Corpus {
	return []Corpus{
		{
			Name:       "atis",
			About:      "ATIS: flight requests, with intents and slots",
			Licence:    "not stated",
			Credit:     "Hemphill, Godfrey and Doddington (1990), Dahl et al. (1994); this version by Hakkani-Tür et al. (2016)",
			Splits:     []split.Name{split.Train, split.Test},
			repository: "yvchen/JointSLU",
			commit:     "fad79658f343e98c1737fcfe563e76069b62f064",
			files: []corpusFile{
				{"atis.train.w-intent.iob", "data/atis.train.w-intent.iob",
					"e0a1e3de978345b4fbfa4f2eefa8bb974460f0f7f38330e179ccaecc80d68178", 900059},
				{"atis.test.w-intent.iob", "data/atis.test.w-intent.iob",
					"744bc272bce1c6a828df7b5580b47a4aee2ad2019e5d2376c348bea1c15f0d6e", 153924},
			},
		},
		{
			Name:       "snips",
			About:      "SNIPS: voice assistant requests, with intents and slots",
			Licence:    "Apache-2.0 (the repository); none stated for the data",
			Credit:     "Coucke et al. (2018); split by Goo et al. (2018)",
			Splits:     []split.Name{split.Train, split.Dev, split.Test},
			repository: "monologg/JointBERT",
			commit:     "00324f60dda4a491b2913bc3065ae93966caea3f",
			files: []corpusFile{
				{"train/seq.in", "data/snips/train/seq.in",
					"04ad1e3f2121d83c6478f9a4b17d2dbdc21d06d6127f73cb7af835ed733f9855", 617079},
				{"train/seq.out", "data/snips/train/seq.out",
					"fd5f2121d8055827e5d6b3d3bac30f3d7e94e82a5d437751960cbdd9e1b4f6d3", 950926},
				{"train/label", "data/snips/train/label",
					"bfd7df6cf9dd76c5da5d8b61bc85f90386197bdd3d7510c1d324c051537b962f", 184532},
				{"dev/seq.in", "data/snips/dev/seq.in",
					"64e0f6d8ad8aab3a3828164d7d53731a0993d3ca1aed437ceaca6d3d568d410e", 33629},
				{"dev/seq.out", "data/snips/dev/seq.out",
					"712e6d34feb8d52d208b820a5f8bae6e6ff990f08374507dfde22de389088319", 50626},
				{"dev/label", "data/snips/dev/label",
					"9c1dd041216f647bcfca838aaf1a48eb5781e4404256d31ff07cd38a5436c52f", 9900},
				{"test/seq.in", "data/snips/test/seq.in",
					"c1e341173fcea2951a8ca371956a6f81c76de87b9583c62eb87edd6158fa3a7c", 33121},
				{"test/seq.out", "data/snips/test/seq.out",
					"58c07c9097d5e1f78889765c2a535a160f6455b90b3142055c8051847afcca47", 50918},
				{"test/label", "data/snips/test/label",
					"37a26da3ad079bb41c42c85a3a8f827eb47efec4c5917ce5d08f4b2736e4f830", 10120},
			},
		},
		{
			Name:       "hwu64",
			About:      "HWU64, fold 1: home assistant requests, with 64 intents and slots",
			Licence:    "CC BY 4.0",
			Credit:     "Liu, Eshghi, Swietojanski and Rieser (2019)",
			Splits:     []split.Name{split.Train, split.Test},
			repository: "xliuhw/NLU-Evaluation-Data",
			commit:     "f6071b496b17d71e6eb43f543af0707f4ff30557",
			files: []corpusFile{
				{"train.json", hwuFold + "merged/RasaNlu_Merged_KFold_1_2018_03_22-13_01_25_169.json",
					"35b624b21309a7e4810f1d8c6346a2d6079929ff2581fda4a5f1f4311b5df7cf", 2501775},
				{"test.json", hwuFold + "mergedTestset/RasaNluTestset_Merged_2018_03_22-13_01_25_169.json",
					"664a67b977ebb552303d8adc3661c0d3cf670a2e6c39e330c09d9b44900bfb54", 269226},
				{"LICENSE", "LICENSE",
					"9ba9550ad48438d0836ddab3da480b3b69ffa0aac7b7878b5a0039e7ab429411", 18657},
			},
		},
		{
			Name:    "clinc150",
			About:   "CLINC150: 150 intents and out-of-scope requests, no slots",
			Licence: "CC BY 3.0",
			Credit:  "Larson et al. (2019)",
			Splits: []split.Name{
				split.Train, split.Dev, split.Test,
				split.OutOfScope + split.Train, split.OutOfScope + split.Dev, split.OutOfScope + split.Test,
			},
			repository: "clinc/oos-eval",
			commit:     "828f8093932c8fe6ca7936c3d2e52903b1c523de",
			files: []corpusFile{
				{"data_full.json", "data/data_full.json",
					"36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0", 2495390},
				{"LICENSE", "LICENSE",
					"e6bc9e9c474700b708f568bac9e5a8a9bcb2b1dad53442f5ba449fcb848b8e76", 19467},
			},
		},
		{
			Name:       "mit-restaurant",
			About:      "MIT Restaurant: restaurant searches, with slots and no intents",
			Licence:    "not stated",
			Credit:     "Liu, Pasupat, Cyphers and Glass (2013), MIT CSAIL",
			Splits:     []split.Name{split.Train, split.Test},
			repository: "pity4yeats/promptner",
			commit:     "728c1c9384e5df2830919c47818bb3757bb1aba9",
			files: []corpusFile{
				{"train.txt", "data/mit-restaurant/train.txt",
					"68f304fdfa377b7a0e5fced686fed72482b8a2ed495e62c52a449a043282d9ab", 759755},
				{"test.txt", "data/mit-restaurant/test.txt",
					"bf3b4cb56214d3e053a4febf11b8fddeb7f12084aa00a530b5638cd275be75c7", 155720},
			},
		},
	}
}
