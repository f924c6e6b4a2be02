pass:
  - rule: {kinds: [Pod], exceptions: [{reason: vendor, until: '2999-01-01', match: [{select: $.metadata.labels.old}]}]}
  - rule: {kinds: [Pod], exceptions: [{reason: vendor, match: [{select: $.metadata.labels.old}]}]}
fail:
  - rule: {kinds: [Pod], exceptions: [{reason: vendor, until: '2020-01-01', match: [{select: $.metadata.labels.old}]}]}
    want: ["spec.exceptions[0].until: the exception 'vendor' expired on 2020-01-01"]
  - rule: {kinds: [Pod], exceptions: [{reason: vendor, until: '2020-01-01T12:00:00+01:00', match: [{select: $.metadata.labels.old}]}]}
    want: ["spec.exceptions[0].until: the exception 'vendor' expired on 2020-01-01T11:00:00Z"]
