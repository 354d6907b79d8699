# The schemas for the recipes in this directory. Try: snowmend test recipes/overview.yaml
iglu: .
