apiVersion: v2
name: steradian
description: Live topic discovery for streams of posts and news, over NATS JetStream.
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.27.0-0"
