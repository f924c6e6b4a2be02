package doc

// draftMemory holds the containers that the drafts of an ordinary request copy. They are most of what a request would
// otherwise leave to the garbage collector.
type draftMemory struct {
	containers [128]draftContainer
	members    [1024]Member
	// The counts say how much of each is in use.
	containerCount, memberCount int
}

// draftContainer takes one allocation for both.
type draftContainer struct {
	Value
	extra
}

// maxReusedMembers is the size above which a container is large.
const maxReusedMembers = 64

// Reuse starts the series anew, in memory of its own. Nothing may read the results of its earlier drafts from then on.
func (s *Series) Reuse() {
	if s.memory == nil {
		s.memory = new(draftMemory)
	}
	m := s.memory
	clear(m.containers[:m.containerCount])
	clear(m.members[:m.memberCount])
	m.containerCount, m.memberCount = 0, 0
}

// newContainer is for a copy of a container with so many members. s may be nil.
func (s *Series) newContainer(size int) *draftContainer {
	if s == nil || s.memory == nil {
		return new(draftContainer)
	}
	m := s.memory
	if size > maxReusedMembers {
		// What is kept here keeps its members alive, so it must not come to hold many copies of a large container.
		m.containerCount, m.memberCount = len(m.containers), len(m.members)
	}
	if m.containerCount == len(m.containers) {
		return new(draftContainer)
	}
	m.containerCount++
	return &m.containers[m.containerCount-1]
}

// newMembers returns an empty slice with that capacity. s may be nil.
func (s *Series) newMembers(capacity int) []Member {
	if s == nil || s.memory == nil || s.memory.memberCount+capacity > len(s.memory.members) {
		return make([]Member, 0, capacity)
	}
	start := s.memory.memberCount
	s.memory.memberCount += capacity
	return s.memory.members[start:start:s.memory.memberCount]
}
