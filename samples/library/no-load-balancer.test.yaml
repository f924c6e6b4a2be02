namespace: shop
tests:
  - name: a LoadBalancer is rejected
    object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, ports: [{port: 80}]}}
    expect:
      rejections:
        - 'kubemod-system/no-load-balancer: "a Service must not be of type LoadBalancer"'
  - name: a ClusterIP passes
    object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: ClusterIP, ports: [{port: 80}]}}
  - name: an allowed class passes
    object:
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      spec: {type: LoadBalancer, loadBalancerClass: example.com/internal, ports: [{port: 80}]}
    params: {allowedClasses: [example.com/internal]}
