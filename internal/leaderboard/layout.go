package leaderboard

import "fmt"

// What one page holds, however many submissions there are.
const (
	rowsOnIndex     = 20
	rankedOnIndex   = 6
	unrankedOnIndex = 2
	problemsOnIndex = 20
	rowsOnPage      = 250
	// headingRows is how many rows a table's heading counts as.
	headingRows = 4
)

// An excerpt is some of a table's rows.
type excerpt struct {
	*table
	Rows []*entry
}

// A lane is Verified or Community, as the first page shows it.
type lane struct {
	Verified bool
	Entries  int
	// Each kind has room of its own, so that many tables of one kind displace no other.
	Kinds [noEvidence + 1]shelf
}

// A shelf is a lane's tables of one kind.
type shelf struct {
	Shown []excerpt
	// More counts the other tables, of which Next is the first.
	More int
	Next *table
}

func (b *board) Lanes() []*lane {
	verified, community := &lane{Verified: true}, &lane{}
	for _, t := range b.Tables {
		l := community
		if t.Verified {
			l = verified
		}
		l.Entries += len(t.Entries)
		l.Kinds[t.Kind].add(t)
	}
	return []*lane{verified, community}
}

func (s *shelf) add(t *table) {
	room := unrankedOnIndex
	if t.Ranked() {
		room = rankedOnIndex
	}
	if len(s.Shown) < room {
		s.Shown = append(s.Shown, excerpt{t, t.Entries[:min(len(t.Entries), rowsOnIndex)]})
	} else if s.More++; s.Next == nil {
		s.Next = t
	}
}

func (b *board) FirstProblems() []problem { return b.Problems[:min(len(b.Problems), problemsOnIndex)] }

// A listPage is one of the pages that together hold every row.
type listPage struct {
	*board
	Number               int
	Name, Previous, Next string
	Excerpts             []excerpt
}

// paginate also tells each table where it begins.
func (b *board) paginate() (pages []*listPage) {
	room := 0
	for _, t := range b.Tables {
		for rows := t.Entries; len(rows) > 0; {
			if room <= 0 {
				pages, room = b.addPage(pages), rowsOnPage
			}
			page, n := pages[len(pages)-1], min(len(rows), room)
			if t.Page == "" {
				t.Page = page.Name
			}
			page.Excerpts = append(page.Excerpts, excerpt{t, rows[:n]})
			rows, room = rows[n:], room-n-headingRows
		}
	}
	return pages
}

func (b *board) addPage(pages []*listPage) []*listPage {
	page := &listPage{board: b, Number: len(pages) + 1, Name: fmt.Sprintf(listPageName, len(pages)+1)}
	if len(pages) > 0 {
		last := pages[len(pages)-1]
		last.Next, page.Previous = page.Name, last.Name
	}
	return append(pages, page)
}

// A detailPage holds several entries, and shows the one that its address names.
type detailPage struct {
	*board
	Held []*entry
}

func (b *board) detailPages() map[string]detailPage {
	pages := map[string]detailPage{}
	for _, e := range b.Entries {
		pages[e.DetailPage] = detailPage{b, append(pages[e.DetailPage].Held, e)}
	}
	return pages
}
