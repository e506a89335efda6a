package when

// hebrewNewYear returns 1 Tishri in the autumn of a Gregorian year.
func hebrewNewYear(year int) wall {
	// elapsed counts the days from the epoch to a year's mean new moon, put off from Sunday, Wednesday and Friday.
	elapsed := func(year int) int {
		months := (235*year - 234) / 19
		days := 29*months + (12084+13753*months)/25920
		if 3*(days+1)%7 < 3 {
			days++
		}
		return days
	}
	const epoch = -2092590 // in days from 1970
	year += 3761
	days := elapsed(year)
	// No year may have 356 or 382 days.
	if elapsed(year+1)-days == 356 {
		days += 2
	} else if days-elapsed(year-1) == 382 {
		days++
	}
	return wall(epoch+days) * day
}

// hebrewDay returns the day in a Gregorian year on whose evening a Hebrew date begins. Nisan is
// month 1, and 12 is the Adar just before it. Only Tishri to Kislev, and Adar to Elul, are served.
func hebrewDay(year, month, dayOfMonth int) wall {
	const av, tishri, kislev, adar = 5, 7, 9, 12
	start := hebrewNewYear(year)
	if length := (hebrewNewYear(year+1) - start) / day; month == kislev && length%10 == 5 {
		start += day // Heshvan has 30 days
	}
	if month == adar {
		month = 0
	}
	// From Adar to Kislev the months have 29 and 30 days by turns.
	before := func(month int) int { return 29*month + month/2 }
	w := start + wall(before(month)-before(tishri)+dayOfMonth-1)*day
	if month == av && dayOfMonth == 9 && w.weekday() == 6 {
		w += day // the fast is not kept on the Sabbath
	}
	return w - day
}
