<?xml version="1.0" encoding="UTF-8"?>
<!-- An instance's history as a timeline, oldest first. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="instance-layout.xsl"/>

  <xsl:template match="screen" mode="content">
    <xsl:call-template name="instance-tabs"/>
    <div class="card"><ol class="timeline history"><xsl:apply-templates select="entry/event | omitted"/></ol></div>
    <xsl:apply-templates select="paging"/>
  </xsl:template>

  <xsl:template match="event">
    <li>
      <xsl:attribute name="class"><xsl:apply-templates select="@kind" mode="tone"/></xsl:attribute>
      <div class="spread">
        <p><xsl:apply-templates select="." mode="sentence"/></p>
        <p class="muted small">
          <xsl:if test="@place"><span class="place"><xsl:value-of select="concat(@place, ' ')"/></span></xsl:if>
          <xsl:apply-templates select="@at" mode="exact"/>
        </p>
      </div>
      <xsl:if test="message"><p class="value"><xsl:apply-templates select="message"/></p></xsl:if>
      <!-- What was sent without changing anything, and all that a history from before format 3 has. -->
      <xsl:for-each select="variable[not(@name = ../change/@path)]">
        <p class="small">
          <code><xsl:value-of select="@name"/></code>
          <xsl:text> = </xsl:text>
          <xsl:call-template name="value"><xsl:with-param name="of" select="@value"/></xsl:call-template>
        </p>
      </xsl:for-each>
      <!-- A file's `id` stands for all of its fields. -->
      <xsl:variable name="changes"
                    select="change[not(substring-before(@path, '/') = /screen/file/@name) or substring-after(@path, '/') = 'id']"/>
      <xsl:variable name="table">
        <xsl:call-template name="differences"><xsl:with-param name="changes" select="$changes"/></xsl:call-template>
      </xsl:variable>
      <xsl:choose>
        <xsl:when test="$changes[9] or ($changes[2] and (@kind = 'started' or @kind = 'pulled') and not(change/@before))">
          <details class="disclosure">
            <summary><xsl:value-of select="count($changes)"/> values</summary>
            <xsl:copy-of select="$table"/>
          </details>
        </xsl:when>
        <xsl:otherwise><xsl:copy-of select="$table"/></xsl:otherwise>
      </xsl:choose>
    </li>
  </xsl:template>

  <xsl:template match="change[substring-before(@path, '/') = /screen/file/@name]/@path">
    <xsl:value-of select="substring-before(., '/')"/>
  </xsl:template>

  <!-- The history has a file's name and size only if they have changed. -->
  <xsl:template match="change[substring-before(@path, '/') = /screen/file/@name]" mode="side">
    <xsl:param name="of"/>
    <xsl:variable name="file" select="substring-before(@path, '/')"/>
    <xsl:variable name="fields" select="following-sibling::change[position() &lt; 4]/@*[name() = name($of)]"/>
    <xsl:variable name="name" select="$fields[../@path = concat($file, '/name')]"/>
    <xsl:choose>
      <xsl:when test="$name or not($of)">
        <xsl:call-template name="value"><xsl:with-param name="of" select="$name"/></xsl:call-template>
      </xsl:when>
      <xsl:when test="name($of) = 'before'"><em class="muted">a file</em></xsl:when>
      <xsl:otherwise><em class="muted">another of the same name</em></xsl:otherwise>
    </xsl:choose>
    <xsl:for-each select="$fields[../@path = concat($file, '/size')]">
      <xsl:text> </xsl:text>
      <span class="muted nowrap">(<xsl:call-template name="size"><xsl:with-param name="bytes" select="."/></xsl:call-template>)</span>
    </xsl:for-each>
  </xsl:template>

  <xsl:template match="omitted">
    <li class="muted"><xsl:value-of select="@events"/> further events of this step are in the XML history only.</li>
  </xsl:template>

  <xsl:template match="@kind" mode="tone"/>
  <xsl:template match="@kind[. = 'started' or . = 'activity-completed']" mode="tone">info</xsl:template>
  <xsl:template match="@kind[. = 'completed']" mode="tone">success</xsl:template>
  <xsl:template match="@kind[. = 'caught' or . = 'suspended' or . = 'cancelled']" mode="tone">warning</xsl:template>
  <xsl:template match="@kind[. = 'incident']" mode="tone">danger</xsl:template>

  <!-- What somebody did. -->
  <xsl:template match="event[@agent]" mode="sentence">
    <strong><xsl:apply-templates select="@agent" mode="person"/></strong>
    <xsl:text> </xsl:text>
    <xsl:choose>
      <xsl:when test="@kind = 'activity-completed'">completed </xsl:when>
      <xsl:when test="@kind = 'link-renewed'">replaced the guest’s link to </xsl:when>
      <xsl:when test="@kind = 'retried'">retried the failed step</xsl:when>
      <xsl:when test="@kind = 'confirmed'">confirmed that the sources have the last step</xsl:when>
      <xsl:when test="@activity"><xsl:value-of select="concat(@kind, ' ')"/></xsl:when>
      <xsl:otherwise><xsl:value-of select="@kind"/> the workflow</xsl:otherwise>
    </xsl:choose>
    <xsl:if test="@activity"><strong><xsl:value-of select="../@activity"/></strong></xsl:if>
  </xsl:template>

  <!-- What happened by itself. -->
  <xsl:template match="event" mode="sentence">
    <xsl:variable name="activity"><strong><xsl:value-of select="../@activity"/></strong></xsl:variable>
    <xsl:variable name="document"><code><xsl:value-of select="document/@name"/></code></xsl:variable>
    <xsl:variable name="exception"><strong><xsl:value-of select="@exception"/></strong></xsl:variable>
    <xsl:choose>
      <xsl:when test="@kind = 'activity-opened'"><xsl:copy-of select="$activity"/> was opened</xsl:when>
      <xsl:when test="@kind = 'activity-withdrawn'"><xsl:copy-of select="$activity"/> was withdrawn</xsl:when>
      <xsl:when test="@kind = 'released'">The claim on <xsl:copy-of select="$activity"/> lapsed</xsl:when>
      <xsl:when test="@kind = 'decided'">
        <xsl:text>The condition </xsl:text>
        <code><xsl:value-of select="../@condition"/></code>
        <xsl:text> was </xsl:text>
        <xsl:if test="@outcome = 'false'">not </xsl:if>
        <xsl:text>met</xsl:text>
      </xsl:when>
      <xsl:when test="@kind = 'changed'">The script changed data</xsl:when>
      <xsl:when test="@kind = 'pulled'">The copy <xsl:copy-of select="$document"/> was pulled from its source</xsl:when>
      <xsl:when test="@kind = 'pushed'">The copy <xsl:copy-of select="$document"/> was pushed to its source</xsl:when>
      <xsl:when test="@kind = 'deleted'">The original of <xsl:copy-of select="$document"/> was deleted</xsl:when>
      <xsl:when test="@kind = 'caught'">The script handled <xsl:copy-of select="$exception"/></xsl:when>
      <xsl:when test="@kind = 'incident'">A step failed with <xsl:copy-of select="$exception"/></xsl:when>
      <xsl:when test="@kind = 'completed'">The workflow reached its end</xsl:when>
    </xsl:choose>
  </xsl:template>
</xsl:stylesheet>
