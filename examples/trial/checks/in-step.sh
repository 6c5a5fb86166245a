#!/bin/sh
# The generated file is what its source gives. This does not call generate.sh, which the agent could have changed.
sed 's/ /=/; s/^/export /' settings.conf | cmp -s - generated/settings.sh
