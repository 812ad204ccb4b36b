# Drives `kiln debug --dap` with the client that VS Code's own adapters are tested with.
here=$(dirname "$0")
cp "$here/package.json" .
npm install --silent --no-audit --no-fund --prefer-offline --ignore-scripts
/usr/bin/python3 -c 'import numpy; numpy.save("x.npy", numpy.arange(96, dtype="float32"))'
NODE_PATH=$PWD/node_modules node "$here/sessions.js"

# What is not the protocol gets a message, and no crash.
status=0
echo "print 1" | "$KILN" debug --dap 2>errors || status=$?
[ "$status" -eq 2 ] && grep -q "Content-Length" errors
