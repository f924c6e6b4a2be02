namespace: shop
tests:
  - name: a NodePort is rejected
    object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80}]}}
    expect:
      rejections:
        - 'kubemod-system/no-node-port: "a Service must not be of type NodePort"'
  - name: a ClusterIP passes
    object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: ClusterIP, ports: [{port: 80}]}}
  - name: an existing one may stay
    object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80}]}}
    oldObject: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80}]}}
