static:
  platform: {allocation: {policy: static}}
static + detours:
  platform: {allocation: {policy: static}, detours: true}
msc:
  platform: {allocation: {policy: msc}}
msc + detours:
  platform: {allocation: {policy: msc}, detours: true}
