<?xml version="1.0" encoding="UTF-8"?>
<!-- An error: <problem status="404" code="not-found" method="GET">what happened</problem>. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="layout.xsl"/>

  <xsl:template match="screen" mode="width">medium</xsl:template>

  <xsl:template match="screen" mode="content">
    <div class="card stack">
      <p><xsl:apply-templates select="problem" mode="reason"/></p>
      <xsl:apply-templates select="problem" mode="advice"/>
      <div class="cluster">
        <xsl:if test="@agent"><a class="button primary" href="/worklist">Go to the worklist</a></xsl:if>
        <xsl:if test="problem[@method = 'GET' and (@status >= 500 or @status = 429)]">
          <a class="button" href="">Try again</a>
        </xsl:if>
      </div>
    </div>
    <p class="muted small">Error <xsl:value-of select="concat(problem/@status, ' · ', problem/@code)"/></p>
  </xsl:template>

  <xsl:template match="problem" mode="advice">
    <xsl:choose>
      <xsl:when test="@status = 403 and ../@agent">
        <p class="muted">
          <xsl:text>You are signed in as </xsl:text><strong><xsl:value-of select="../@agent"/></strong>
          <xsl:text>. If you need access, ask an administrator.</xsl:text>
        </p>
      </xsl:when>
      <xsl:when test="@status = 404"><p class="muted">The link may be mistyped or out of date.</p></xsl:when>
      <xsl:when test="@status = 503"><p class="muted">This usually passes. Try again in a moment.</p></xsl:when>
      <xsl:when test="@status >= 500"><p class="muted">If this happens again, tell an administrator.</p></xsl:when>
    </xsl:choose>
  </xsl:template>
</xsl:stylesheet>
