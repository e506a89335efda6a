package e2e

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nluhost/nluhost/framework/polytope"
)

var _ = Describe("the Convex Polytopic Model paper", func() {
	BeforeEach(func() { corpus("atis/atis.train.w-intent.iob") })

	// fit runs one of the paper's configs, and checks that each simplex encloses every utterance.
	fit := func(config string, flags ...string) []polytope.Polytope {
		GinkgoHelper()
		args := []string{"-c", "builtin:cpm/" + config, "--set", "discovery.patterns.mixes=true"}
		polytopes := discover(append(args, flags...)...).Polytopes
		for _, p := range polytopes {
			Expect(p.Vertices).To(HaveLen(p.Dims + 1))
			Expect(p.Mixes).To(HaveLen(4978))
			Expect(slices.Min(slices.Concat(p.Mixes...))).To(BeNumerically(">=", -1e-9), "in %d dimensions", p.Dims)
		}
		return polytopes
	}
	// vertex returns the index of the first vertex whose top words have all of these.
	vertex := func(p polytope.Polytope, words ...string) int {
		GinkgoHelper()
		k := slices.IndexFunc(p.Vertices, func(v polytope.Pattern) bool { return shared(v.TopWords, words) == len(words) })
		Expect(k).NotTo(Equal(-1), "no vertex has %q among %q", words, topWords(p))
		return k
	}
	// leading returns the index of the vertex whose top word this is.
	leading := func(p polytope.Polytope, word string) int {
		GinkgoHelper()
		k := slices.IndexFunc(p.Vertices, func(v polytope.Pattern) bool { return v.TopWords[0] == word })
		Expect(k).NotTo(Equal(-1), "no vertex leads with %q among %q", word, topWords(p))
		return k
	}

	It("Figure 2: the hull has twelve vertices, each an utterance", func() {
		found := discover("-c", "builtin:cpm/hull-2d")
		hull := found.Polytopes[0]
		Expect(hull.Vertices).To(HaveLen(12))
		var corners []string
		for _, v := range hull.Vertices {
			Expect(v.Nearest[0].Distance).To(BeNumerically("<", 1e-12))
			corners = append(corners, v.Nearest[0].Text)
		}
		Expect(corners).To(ContainElements(HavePrefix("what is"), HavePrefix("show me"), MatchRegexp(`^from \w+ to \w+$`)))
	})

	It("Figure 3: the triangle has the paper's three patterns", func() {
		corner := func(template string, words ...any) OmegaMatcher {
			return And(HaveField("TopWords", ContainElements(words...)), HaveField("Templates", ContainElement(template)))
		}
		Expect(fit("simplex-2d")[0].Vertices).To(ConsistOf(corner("show me", "show", "me", "flights"),
			corner("from CITY to CITY", "from", "to"), corner("what is", "what", "is")))
	})

	It("Tables 1 and 2: nine dimensions give 47 of its 50 words, 3 of its 5 distances, and its templates", func() {
		p := fit("simplex-9d")[0]
		matched := bestMatching(topWords(p), []string{
			"me show all baltimore does", "to from boston i baltimore", "what is does fare mean", "the flight boston in atlanta",
			"san francisco from to on", "boston and between flights fly", "ground transportation in dallas baltimore",
			"denver pittsburgh flight to ground", "flights on from are list", "on a flight i like",
		})
		AddReportEntry("top words of Table 1, out of 50", matched, ReportEntryVisibilityFailureOrVerbose)
		Expect(matched).To(BeNumerically(">=", 47))

		near := func(text string, distance float64) OmegaMatcher {
			return And(HaveField("Text", text), HaveField("Distance", BeNumerically("~", distance, 0.005)))
		}
		Expect(p.Vertices[vertex(p, "what", "is")].Nearest).To(ContainElements(
			near("what is ewr", 0.2329), near("what is mco", 0.2358), near("what is fare code h", 0.3475)))

		Expect(p.Vertices[vertex(p, "show", "me")].Templates).To(ContainElement("show me"))
		ground := p.Vertices[vertex(p, "ground", "transportation")]
		Expect(ground.Templates).To(ContainElement("ground transportation in CITY"))
		Expect(p.Vertices).To(ContainElement(HaveField("Templates", ContainElement("from CITY to CITY"))))
	})

	It("Table 3: thirty-three dimensions give 10 of its 12 patterns a vertex of their own", func() {
		p := fit("simplex-33d")[0]
		vertices := map[int]bool{}
		for _, pair := range []string{"me show", "i like", "all list", "in morning", "on wednesday", "fare code"} {
			vertices[vertex(p, strings.Fields(pair)...)] = true
		}
		for word, template := range map[string]string{
			"from": "from CITY to CITY", "what": "what is", "a": "a flight", "flights": "flights",
		} {
			k := leading(p, word)
			Expect(p.Vertices[k].Templates).To(ContainElement(HavePrefix(template)))
			vertices[k] = true
		}
		Expect(vertices).To(HaveLen(10))
	})

	It("Section 3.2: every dimension to 50 encloses the utterances, and patterns split from 9 to 33", func() {
		polytopes := fit("sweep")
		Expect(polytopes).To(HaveLen(49))

		low, high := polytopes[9-2], polytopes[33-2]
		split := func(from []string, a, b int) {
			GinkgoHelper()
			Expect(a).NotTo(Equal(b))
			Expect([]int{high.Vertices[a].Ancestors[9-2], high.Vertices[b].Ancestors[9-2]}).To(HaveEach(vertex(low, from...)))
		}
		split([]string{"what", "is", "fare"}, leading(high, "what"), vertex(high, "fare", "code"))
		split([]string{"a", "flight", "i"}, leading(high, "a"), vertex(high, "i", "would", "like"))
		split([]string{"flights", "list"}, leading(high, "flights"), vertex(high, "list", "all"))
		Expect(high.Vertices[leading(high, "a")].Templates).To(ContainElement(HavePrefix("a flight")))
		Expect(high.Vertices[vertex(high, "new", "york")].Ancestors[9-2]).To(Equal(-1))
	})

	// These figures are not the paper's, which gives none, but those of e2e/bench/peers/cpm.py.
	Context("beside an implementation in numpy", func() {
		It("has the same variances, hull and triangle", func() {
			found := discover("-c", "builtin:cpm/hull-2d")
			Expect(found.Variances).To(HaveExactElements(
				BeNumerically("~", 7.13485889e-3, 1e-11), BeNumerically("~", 4.82980092e-3, 1e-11)))
			Expect(found.TotalVariance).To(BeNumerically("~", 0.08521583, 1e-8))
			Expect(math.Exp(found.Polytopes[0].LogVolume)).To(BeNumerically("~", 0.15649402, 1e-8))
			corner := func(x, y float64, words string) OmegaMatcher {
				return And(HaveField("TopWords", strings.Fields(words)),
					HaveField("Coordinates", HaveExactElements(BeNumerically("~", x, 1e-5), BeNumerically("~", y, 1e-5))))
			}
			Expect(fit("simplex-2d")[0].Vertices).To(ConsistOf(corner(0.109014, -0.359538, "flights me show the all"),
				corner(0.354640, 0.316471, "to from i flight a"), corner(-0.323322, -0.000022, "what is in the ground")))
		})

		It("finds simplices as small, and the same distance where both differ from Table 2", func() {
			polytopes := fit("sweep", "--dims", "2,9,33,50")
			atMost := func(logVolume float64) OmegaMatcher { return HaveField("LogVolume", BeNumerically("<=", logVolume)) }
			Expect(polytopes).To(HaveExactElements(atMost(-1.65923), atMost(-12.9839), atMost(-80.50), atMost(-140.53)))
			nine := fit("simplex-9d")[0]
			Expect(nine.Vertices[vertex(nine, "what", "is")].Nearest).To(ContainElement(
				And(HaveField("Text", "what is restriction ap 57"), HaveField("Distance", BeNumerically("~", 0.377, 0.005)))))
		})
	})
})

// shared counts the words that are in both lists.
func shared(a, b []string) int {
	return len(slices.DeleteFunc(slices.Clone(a), func(word string) bool { return !slices.Contains(b, word) }))
}

// bestMatching returns the most words that lists share when each of ours is paired with one of theirs.
func bestMatching(ours [][]string, theirs []string) int {
	// best[set] pairs the set of theirs with as many of our first lists.
	best := make([]int, 1<<len(theirs))
	for set := range best {
		for k, words := range theirs {
			if set>>k&1 == 1 {
				best[set] = max(best[set], best[set&^(1<<k)]+shared(ours[bits.OnesCount(uint(set))-1], strings.Fields(words)))
			}
		}
	}
	return best[len(best)-1]
}
