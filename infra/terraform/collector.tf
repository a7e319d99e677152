# The hub invokes the collector with a signed token, so it calls no AWS API and needs no NAT gateway.

locals {
  collectors = var.create_collector ? 1 : 0
  network    = local.cluster.vpc_config[0]

  # The hub finds the collector by this name.
  collector_name = format(
    "eks-webhook-auditor-collect-eks_%s_%s",
    substr(local.cluster.name, 0, 19),
    substr(sha256("${local.region}/${local.cluster.name}"), 0, 12),
  )

  manage_network_interfaces = [
    "ec2:AssignPrivateIpAddresses",
    "ec2:CreateNetworkInterface",
    "ec2:DeleteNetworkInterface",
    "ec2:DescribeNetworkInterfaces",
    "ec2:DescribeSubnets",
    "ec2:UnassignPrivateIpAddresses",
  ]
}

resource "aws_lambda_function" "collector" {
  count = local.collectors

  function_name    = local.collector_name
  description      = "Reads a private EKS cluster for eks-webhook-auditor"
  role             = aws_iam_role.collector[0].arn
  filename         = "${path.module}/collector.zip"
  source_code_hash = filebase64sha256("${path.module}/collector.zip")
  handler          = "index.handler"
  runtime          = "nodejs24.x"
  architectures    = ["arm64"]
  memory_size      = 1024
  timeout          = 120
  tags             = var.tags

  vpc_config {
    subnet_ids         = var.subnet_ids == null ? tolist(local.network.subnet_ids) : var.subnet_ids
    security_group_ids = [aws_security_group.collector[0].id]
  }

  # The hub uses the function as soon as it exists, so its way to the cluster comes first.
  depends_on = [
    aws_iam_role_policy.collector,
    aws_vpc_security_group_egress_rule.to_cluster,
    aws_vpc_security_group_ingress_rule.from_collector,
  ]
}

resource "aws_cloudwatch_log_group" "collector" {
  count = local.collectors

  name              = "/aws/lambda/${local.collector_name}"
  retention_in_days = local.settings.logRetentionDays
  tags              = var.tags
}

resource "aws_iam_role" "collector" {
  count = local.collectors

  name                 = local.collector_name
  permissions_boundary = var.permissions_boundary
  tags                 = var.tags

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_iam_role_policy" "collector" {
  count = local.collectors

  name = "collector"
  role = aws_iam_role.collector[0].name

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect   = "Allow"
        Action   = ["logs:CreateLogStream", "logs:PutLogEvents"]
        Resource = "${aws_cloudwatch_log_group.collector[0].arn}:*"
      },
      { Effect = "Allow", Action = local.manage_network_interfaces, Resource = "*" },
      # The Lambda service needs those. The function's own code does not.
      {
        Effect    = "Deny"
        Action    = local.manage_network_interfaces
        Resource  = "*"
        Condition = { Null = { "lambda:SourceFunctionArn" = "false" } }
      },
    ]
  })
}

resource "aws_security_group" "collector" {
  count = local.collectors

  name        = local.collector_name
  description = "eks-webhook-auditor: HTTPS to the cluster only"
  vpc_id      = local.network.vpc_id
  tags        = var.tags

  # On destroy, Lambda needs the role to delete its network interfaces, and this group goes only after they do.
  depends_on = [aws_iam_role_policy.collector]
}

resource "aws_vpc_security_group_egress_rule" "to_cluster" {
  count = local.collectors

  description                  = "The Kubernetes API"
  security_group_id            = aws_security_group.collector[0].id
  referenced_security_group_id = local.network.cluster_security_group_id
  ip_protocol                  = "tcp"
  from_port                    = 443
  to_port                      = 443
  tags                         = var.tags
}

# The only change to the cluster's own network.
resource "aws_vpc_security_group_ingress_rule" "from_collector" {
  count = local.collectors

  description                  = "eks-webhook-auditor collector"
  security_group_id            = local.network.cluster_security_group_id
  referenced_security_group_id = aws_security_group.collector[0].id
  ip_protocol                  = "tcp"
  from_port                    = 443
  to_port                      = 443
  tags                         = var.tags
}
