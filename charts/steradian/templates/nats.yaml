{{- if .Values.nats.bundled.enabled }}
{{- $name := include "steradian.name" . }}
{{- $this := list . "nats" }}
{{- $nats := .Values.nats.bundled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "steradian.metadata" $this | nindent 2 }}
data:
  nats.conf: |
    port: 4222
    http_port: 8222
    max_payload: 8MB
    authorization { token: $TOKEN }
    jetstream { store_dir: /data, sync_interval: always }
---
apiVersion: v1
kind: Service
metadata:
  {{- include "steradian.metadata" $this | nindent 2 }}
spec:
  selector:
    {{- include "steradian.selector" $this | nindent 4 }}
  ports:
    - {name: nats, port: 4222, targetPort: nats}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "steradian.metadata" $this | nindent 2 }}
spec:
  serviceName: {{ $name }}-nats
  replicas: 1
  selector:
    matchLabels:
      {{- include "steradian.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "steradian.selector" $this | nindent 8 }}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: {{ toJson .Values.podSecurityContext }}
      containers:
        - name: nats
          image: {{ $nats.image | quote }}
          args: [--config, /config/nats.conf]
          env:
            {{- include "steradian.secretVariable" (list "TOKEN" (print $name "-tokens") "nats-token") | nindent 12 }}
          ports:
            - {name: nats, containerPort: 4222}
            - {name: monitor, containerPort: 8222}
          readinessProbe:
            httpGet: {path: /healthz, port: monitor}
          resources: {{ toJson $nats.resources }}
          securityContext:
            {{- include "steradian.containerSecurity" . | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /config, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - {name: config, configMap: {name: {{ $name }}-nats}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $nats.storageClass }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests: {storage: {{ $nats.storage | quote }}}
{{- end }}
