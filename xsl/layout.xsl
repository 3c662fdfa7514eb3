<?xml version="1.0" encoding="UTF-8"?>
<!-- The frame of every screen. A view fills it in by matching `screen` in the modes at the end of this file. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:include href="components.xsl"/>
  <xsl:include href="icons.xsl"/>
  <xsl:include href="times.xsl"/>

  <xsl:output method="html" encoding="UTF-8" indent="no" doctype-system="about:legacy-compat"/>

  <!-- For an app's layout.xsl to set. The last two are addresses, such as '/public/logo.svg'. -->
  <xsl:variable name="site-name" select="'Mediator'"/>
  <xsl:variable name="site-logo" select="concat('/assets/', /screen/@assets, '/icon.svg')"/>
  <xsl:variable name="site-css" select="''"/>

  <!-- Set by console-layout.xsl. -->
  <xsl:variable name="in-console" select="false()"/>

  <xsl:template match="/">
    <html lang="en">
      <head>
        <meta name="viewport" content="width=device-width, initial-scale=1"/>
        <title><xsl:value-of select="concat(screen/@title, ' · ', $site-name)"/></title>
        <link rel="icon" href="{$site-logo}"/>
        <xsl:call-template name="stylesheet"><xsl:with-param name="name" select="'mediator.css'"/></xsl:call-template>
        <xsl:call-template name="script"><xsl:with-param name="name" select="'mediator.js'"/></xsl:call-template>
        <xsl:apply-templates select="screen" mode="head"/>
        <xsl:if test="$site-css"><link rel="stylesheet" href="{$site-css}"/></xsl:if>
      </head>
      <body data-view="{screen/@view}" data-agent="{screen/@agent}" data-now="{$now}">
        <a class="skip-link" href="#main">Skip to content</a>
        <xsl:apply-templates select="screen" mode="masthead"/>
        <xsl:apply-templates select="screen" mode="main"/>
        <xsl:apply-templates select="screen" mode="footer"/>
      </body>
    </html>
  </xsl:template>

  <xsl:template match="screen" mode="masthead">
    <header class="masthead">
      <div class="masthead-row">
        <xsl:choose>
          <xsl:when test="@agent">
            <a class="brand" href="/worklist"><xsl:apply-templates select="." mode="brand"/></a>
            <nav class="navigation" aria-label="Main"><xsl:apply-templates select="." mode="navigation"/></nav>
            <xsl:apply-templates select="." mode="account"/>
          </xsl:when>
          <xsl:otherwise><span class="brand"><xsl:apply-templates select="." mode="brand"/></span></xsl:otherwise>
        </xsl:choose>
      </div>
    </header>
  </xsl:template>

  <xsl:template match="screen" mode="brand">
    <img src="{$site-logo}" alt="" height="26"/>
    <xsl:value-of select="$site-name"/>
  </xsl:template>

  <xsl:template match="screen" mode="navigation">
    <xsl:call-template name="tab">
      <xsl:with-param name="href" select="'/worklist'"/>
      <xsl:with-param name="label" select="'Worklist'"/>
      <xsl:with-param name="current" select="@path = '/worklist' or starts-with(@path, '/activities/')"/>
    </xsl:call-template>
    <xsl:call-template name="tab">
      <xsl:with-param name="href" select="'/workflows'"/>
      <xsl:with-param name="label" select="'Workflows'"/>
      <xsl:with-param name="current" select="starts-with(@path, '/workflows') and not($in-console)"/>
    </xsl:call-template>
    <xsl:if test="@admin">
      <xsl:call-template name="tab">
        <xsl:with-param name="href" select="'/console'"/>
        <xsl:with-param name="label" select="'Console'"/>
        <xsl:with-param name="current" select="$in-console"/>
      </xsl:call-template>
    </xsl:if>
  </xsl:template>

  <xsl:template match="screen" mode="account">
    <div class="account">
      <span class="account-name" title="{@agent}">
        <xsl:call-template name="icon"><xsl:with-param name="name" select="'user'"/></xsl:call-template>
        <span><xsl:value-of select="@agent"/></span>
      </span>
      <xsl:call-template name="post-button">
        <xsl:with-param name="action" select="'/sign-out'"/>
        <xsl:with-param name="label" select="'Sign out'"/>
        <xsl:with-param name="class" select="'quiet small'"/>
      </xsl:call-template>
    </div>
  </xsl:template>

  <xsl:template match="screen" mode="main">
    <xsl:variable name="width"><xsl:apply-templates select="." mode="width"/></xsl:variable>
    <main id="main" class="{normalize-space(concat('stack ', $width))}" tabindex="-1">
      <xsl:for-each select="notice">
        <xsl:call-template name="notice">
          <xsl:with-param name="kind" select="@kind"/>
          <xsl:with-param name="text" select="string()"/>
        </xsl:call-template>
      </xsl:for-each>
      <xsl:apply-templates select="." mode="page-header"/>
      <xsl:apply-templates select="." mode="content"/>
    </main>
  </xsl:template>

  <xsl:template match="screen" mode="page-header">
    <xsl:variable name="crumbs"><xsl:apply-templates select="." mode="crumbs"/></xsl:variable>
    <div class="page-header">
      <div>
        <xsl:if test="string($crumbs)">
          <nav class="crumbs" aria-label="Breadcrumb"><xsl:copy-of select="$crumbs"/></nav>
        </xsl:if>
        <h1><xsl:apply-templates select="." mode="heading"/></h1>
        <div class="lead"><xsl:apply-templates select="." mode="lead"/></div>
      </div>
      <div class="cluster"><xsl:apply-templates select="." mode="actions"/></div>
    </div>
  </xsl:template>

  <!-- Files of xsl/assets/, for the mode `head`. -->
  <xsl:template name="stylesheet">
    <xsl:param name="name"/>
    <link rel="stylesheet" href="/assets/{/screen/@assets}/{$name}"/>
  </xsl:template>

  <xsl:template name="script">
    <xsl:param name="name"/>
    <script src="/assets/{/screen/@assets}/{$name}" type="module"/>
  </xsl:template>

  <xsl:template match="screen" mode="head"/>
  <!-- The text `narrow` or `medium`, for less than the full width. -->
  <xsl:template match="screen" mode="width"/>
  <!-- Links above the heading. -->
  <xsl:template match="screen" mode="crumbs"/>
  <xsl:template match="screen" mode="heading"><xsl:value-of select="@title"/></xsl:template>
  <!-- A line below the heading. -->
  <xsl:template match="screen" mode="lead"/>
  <!-- Buttons beside the heading. -->
  <xsl:template match="screen" mode="actions"/>
  <xsl:template match="screen" mode="content"/>
  <xsl:template match="screen" mode="footer"/>
</xsl:stylesheet>
