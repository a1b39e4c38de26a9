{{- if .Values.page.replicas }}
apiVersion: v1
kind: Service
metadata:
  {{- include "steradian.metadata" (list . "page") | nindent 2 }}
spec:
  type: {{ .Values.page.service.type }}
  selector:
    {{- include "steradian.selector" (list . "page") | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.page.service.port }}, targetPort: http}
{{- end }}
