# Set `image` to where you have pushed deploy/Dockerfile's image, and the public address, then:
#
#     kubectl apply -f deploy/kubernetes.yaml
#     kubectl logs scenesync-0      # shows the admin's invite
apiVersion: v1
kind: Service
metadata:
  name: scenesync
spec:
  type: LoadBalancer
  # A server whose disk is full is not ready, but can still be read from.
  publishNotReadyAddresses: true
  selector:
    app: scenesync
  ports:
    - name: https
      port: 7420
      targetPort: https
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: scenesync
spec:
  replicas: 1 # one server owns the store
  serviceName: scenesync
  selector:
    matchLabels:
      app: scenesync
  template:
    metadata:
      labels:
        app: scenesync
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: scenesyncd
          image: scenesync:0.2.0
          env:
            - {name: SCENESYNCD_PUBLIC_ADDRESS, value: "levels.example.com:7420"}
            - {name: SCENESYNCD_LOG_FORMAT, value: json}
            - {name: SCENESYNCD_BACKUP_EVERY, value: 6h}
          ports:
            - {name: https, containerPort: 7420}
          volumeMounts:
            - {name: data, mountPath: /data}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          startupProbe:
            httpGet: {path: /metrics, port: https, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
          # Not /healthz: a restart does not mend a full disk.
          livenessProbe:
            httpGet: {path: /metrics, port: https, scheme: HTTPS}
            timeoutSeconds: 10
            failureThreshold: 6
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce] # block storage: the store does not work on NFS
        resources:
          requests:
            storage: 10Gi
