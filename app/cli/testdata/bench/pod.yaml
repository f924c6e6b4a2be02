kind: Pod
apiVersion: v1
metadata:
  name: checkout-00000000
  namespace: bench
  labels:
    app: checkout
    team: team-12
    pod-template-hash: '00000000'
  annotations:
    prometheus.io/scrape: 'true'
    prometheus.io/port: '8080'
spec:
  volumes:
  - name: config
    configMap:
      name: checkout
      defaultMode: 420
  - name: tmp
    emptyDir: {}
  containers:
  - name: app-0
    image: docker.io/shop/checkout-0:1.8.00000000
    imagePullPolicy: IfNotPresent
    args:
    - --listen=:8080
    - --log-format=json
    ports:
    - name: http-0
      containerPort: 8080
      protocol: TCP
    env:
    - name: SETTING_0
      value: value-of-setting-0
    - name: SETTING_1
      value: value-of-setting-1
    - name: SETTING_2
      value: value-of-setting-2
    - name: SETTING_3
      value: value-of-setting-3
    - name: SETTING_4
      value: value-of-setting-4
    - name: SETTING_5
      value: value-of-setting-5
    - name: SETTING_6
      value: value-of-setting-6
    - name: SETTING_7
      value: value-of-setting-7
    resources:
      limits:
        cpu: 500m
        memory: 512Mi
      requests:
        cpu: 100m
        memory: 256Mi
    volumeMounts:
    - name: config
      mountPath: /etc/app
    - name: tmp
      mountPath: /tmp
    livenessProbe:
      httpGet:
        path: /healthz
        port: 8080
        scheme: HTTP
      timeoutSeconds: 1
      periodSeconds: 10
      successThreshold: 1
      failureThreshold: 3
    readinessProbe:
      httpGet:
        path: /healthz
        port: 8080
        scheme: HTTP
      timeoutSeconds: 1
      periodSeconds: 10
      successThreshold: 1
      failureThreshold: 3
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  - name: app-1
    image: docker.io/shop/checkout-1:1.8.00000000
    imagePullPolicy: IfNotPresent
    args:
    - --listen=:8080
    - --log-format=json
    ports:
    - name: http-1
      containerPort: 8081
      protocol: TCP
    env:
    - name: SETTING_0
      value: value-of-setting-0
    - name: SETTING_1
      value: value-of-setting-1
    - name: SETTING_2
      value: value-of-setting-2
    - name: SETTING_3
      value: value-of-setting-3
    - name: SETTING_4
      value: value-of-setting-4
    - name: SETTING_5
      value: value-of-setting-5
    - name: SETTING_6
      value: value-of-setting-6
    - name: SETTING_7
      value: value-of-setting-7
    resources:
      limits:
        cpu: 500m
        memory: 512Mi
      requests:
        cpu: 100m
        memory: 256Mi
    volumeMounts:
    - name: config
      mountPath: /etc/app
    - name: tmp
      mountPath: /tmp
    livenessProbe:
      httpGet:
        path: /healthz
        port: 8081
        scheme: HTTP
      timeoutSeconds: 1
      periodSeconds: 10
      successThreshold: 1
      failureThreshold: 3
    readinessProbe:
      httpGet:
        path: /healthz
        port: 8081
        scheme: HTTP
      timeoutSeconds: 1
      periodSeconds: 10
      successThreshold: 1
      failureThreshold: 3
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  restartPolicy: Always
  terminationGracePeriodSeconds: 30
  dnsPolicy: ClusterFirst
  securityContext: {}
  schedulerName: default-scheduler
  enableServiceLinks: true
status: {}
