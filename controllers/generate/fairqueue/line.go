package fairqueue

import "container/list"

// line holds the items of one priority that wait.
type line[T comparable] struct {
	// order lists the names of the groups, from the one whose turn is next.
	order  *list.List
	groups map[string]*group
	places map[T]*list.Element
}

type group struct {
	place *list.Element
	items list.List
}

func newLine[T comparable]() line[T] {
	return line[T]{list.New(), map[string]*group{}, map[T]*list.Element{}}
}

func (l *line[T]) push(name string, item T) {
	if l.groups[name] == nil {
		l.groups[name] = &group{place: l.order.PushBack(name)}
	}
	l.places[item] = l.groups[name].items.PushBack(item)
}

func (l *line[T]) remove(name string, item T) {
	g := l.groups[name]
	g.items.Remove(l.places[item])
	delete(l.places, item)
	if g.items.Len() == 0 {
		l.order.Remove(g.place)
		delete(l.groups, name)
	}
}

// pop takes the oldest item of the first group that has room, and sends that group to the back.
func (l *line[T]) pop(hasRoom func(group string) bool) (item T, ok bool) {
	for place := l.order.Front(); place != nil; place = place.Next() {
		name := place.Value.(string)
		if hasRoom(name) {
			item = l.groups[name].items.Front().Value.(T)
			l.order.MoveToBack(place)
			l.remove(name, item)
			return item, true
		}
	}
	return item, false
}
