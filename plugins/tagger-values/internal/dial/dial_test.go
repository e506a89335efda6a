package dial

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	port "github.com/nyaruka/phonenumbers"
)

var update = flag.Bool("update", false, "write plans.tsv")

func TestPlansAreThePorts(t *testing.T) {
	collection, err := port.MetadataCollection()
	if err != nil {
		t.Fatal(err)
	}
	var main, others string
	for _, m := range collection.GetMetadata() {
		var patterns []string
		for _, kind := range []*port.PhoneNumberDesc{
			m.GetFixedLine(), m.GetMobile(), m.GetTollFree(), m.GetPremiumRate(), m.GetSharedCost(),
			m.GetPersonalNumber(), m.GetVoip(), m.GetPager(), m.GetUan(), m.GetVoicemail(),
		} {
			if p := kind.GetNationalNumberPattern(); p != "" && p != "NA" && !slices.Contains(patterns, p) {
				patterns = append(patterns, p)
			}
		}
		line := fmt.Sprintf("%s\t%d\t%s\t%s\t%s\n", m.GetId(), m.GetCountryCode(), m.GetNationalPrefix(),
			strings.Trim(fmt.Sprint(m.GetGeneralDesc().GetPossibleLength()), "[]"), strings.Join(patterns, "|"))
		if port.GetRegionCodeForCountryCode(int(m.GetCountryCode())) == m.GetId() {
			main += line
		} else {
			others += line
		}
	}
	want := "# From libphonenumber's metadata (Copyright The Libphonenumber Authors, Apache License 2.0), by way of\n" +
		"# github.com/nyaruka/phonenumbers. `go test -update` writes it.\n" +
		"# region, country code, trunk prefix, lengths, pattern\n" + main + others
	if *update {
		if err := os.WriteFile("plans.tsv", []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if table != want {
		t.Error("plans.tsv is out of date; run go test -update in this folder")
	}
}

func TestAgreesWithThePort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, region := range strings.Fields("US CA GB IE AU IN DE AT CH FR BE ES MX CO PT BR IT NL SE PL RU TR JP CN KE") {
		example := port.GetExampleNumberForType(region, port.MOBILE)
		if written := port.Format(example, port.NATIONAL); !Region(region).Has(port.NormalizeDigitsOnly(written)) {
			t.Errorf("%s lacks %s", region, written)
		}
		code := strconv.Itoa(int(example.GetCountryCode()))
		for range 200 {
			national := strconv.Itoa(2e6 + random.IntN(1<<(23+random.IntN(16))))
			number, err := port.Parse("+"+code+national, "")
			if err != nil || port.GetNationalSignificantNumber(number) != national {
				continue // the port took off a prefix
			}
			_, kept, possible := International(code + national)
			if kept == national && possible != (port.IsPossibleNumberWithReason(number) == port.IS_POSSIBLE) {
				t.Errorf("+%s %s: possible is %v", code, national, possible)
			}
			if port.IsValidNumberForRegion(number, region) && !Region(region).Has(plans()[region].trunk+national) {
				t.Errorf("%s lacks %s", region, national)
			}
		}
	}
	if _, _, ok := International("99912345678"); ok || Region("DE").Has("15112345678") || Region("ZZ").Has("1") {
		t.Error("a number with no country, or without its 0, was accepted")
	}
}
