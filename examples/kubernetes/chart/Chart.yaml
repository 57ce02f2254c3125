apiVersion: v2
name: nifi
description: A secured Apache NiFi 2 cluster that keeps its users, its policies and its queued data
type: application
version: 1.0.0
appVersion: 2.6.0
kubeVersion: ">= 1.31.0-0"
