# Makes "dragnet apply" a post-renderer of Helm 4. dragnet must be on the PATH.
apiVersion: v1
name: dragnet
version: 0.1.0
type: postrenderer/v1
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: dragnet
      args: [apply]
