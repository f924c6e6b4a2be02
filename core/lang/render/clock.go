package render

import (
	"time"
)

// clockFunctions replaces those of Sprig's that read the machine's clock or time zone. They use the time of the
// request and UTC instead, so that a rule gives the same on a laptop as in the cluster.
func clockFunctions(all map[string]function) map[string]function {
	sprigDate := all["dateInZone"].plain.(func(string, any, string) string)
	sprigRound := all["durationRound"].plain.(func(any) string)
	dateInZone := func(x *executor) any {
		return func(layout string, date any, zone string) string { return sprigDate(layout, x.asTime(date), zone) }
	}
	bound := map[string]func(x *executor) any{
		"dateInZone":   dateInZone,
		"date_in_zone": dateInZone,
		"now": func(x *executor) any {
			return func() time.Time { return x.now.UTC() }
		},
		"ago": func(x *executor) any {
			return func(date any) string { return x.now.Sub(x.asTime(date)).Round(time.Second).String() }
		},
		"date": func(x *executor) any {
			return func(layout string, date any) string { return x.asTime(date).UTC().Format(layout) }
		},
		"htmlDate": func(x *executor) any {
			return func(date any) string { return x.asTime(date).UTC().Format(time.DateOnly) }
		},
		"htmlDateInZone": func(x *executor) any {
			return func(date any, zone string) string { return sprigDate(time.DateOnly, x.asTime(date), zone) }
		},
		"durationRound": func(x *executor) any {
			return func(duration any) string {
				if since, isTime := duration.(time.Time); isTime {
					duration = int64(x.now.Sub(since))
				}
				return sprigRound(duration)
			}
		},
	}
	functions := map[string]function{"mustToDate": {plain: time.Parse}, "toDate": {plain: toDate}}
	for name, bind := range bound {
		functions[name] = function{bound: bind}
	}
	return functions
}

func toDate(layout, text string) time.Time {
	t, _ := time.Parse(layout, text) // as in Sprig, a bad date is the zero time
	return t
}

// asTime takes a time or Unix seconds. As in Sprig, anything else stands for now.
func (x *executor) asTime(date any) time.Time {
	switch date := date.(type) {
	case time.Time:
		return date
	case int:
		return time.Unix(int64(date), 0)
	case int64:
		return time.Unix(date, 0)
	}
	return x.now
}
