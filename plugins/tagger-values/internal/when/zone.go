package when

import (
	"fmt"
	"sync"
	"time"
	_ "time/tzdata" // so that zones work on a machine without their database
)

// maxZones is above the number of zones there are; a file system may know one by many spellings.
const maxZones = 1024

var zones struct {
	sync.RWMutex
	byName map[string]*time.Location
}

// Zone returns the zone with an IANA name, and remembers it. The machine's own zone has no name here.
func Zone(name string) (*time.Location, error) {
	zones.RLock()
	zone := zones.byName[name]
	zones.RUnlock()
	if zone != nil {
		return zone, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" || name == "localtime" {
		return nil, fmt.Errorf("unknown time zone %q; use an IANA name such as Europe/London", name)
	}
	zones.Lock()
	defer zones.Unlock()
	if zones.byName == nil || len(zones.byName) >= maxZones {
		zones.byName = map[string]*time.Location{}
	}
	zones.byName[name] = zone
	return zone, nil
}
