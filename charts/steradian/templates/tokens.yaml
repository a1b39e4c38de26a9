{{- if or .Values.nats.bundled.enabled (and .Values.page.replicas (not .Values.page.secret)) }}
{{- /* An upgrade keeps the tokens. Each starts with a letter, or NATS might read it as a number. */}}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (print (include "steradian.name" .) "-tokens")).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "steradian.metadata" (list . "tokens") | nindent 2 }}
data:
  {{- range list "http-token" "nats-token" }}
  {{ . }}: {{ get $kept . | default (print "t" (randAlphaNum 31) | b64enc) }}
  {{- end }}
{{- end }}
