<?xml version="1.0" encoding="UTF-8"?>
<!-- For admins: the activities that wait for guests, with their links. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="console-layout.xsl"/>
  <xsl:include href="guest-link.xsl"/>

  <xsl:template match="screen" mode="lead">Send each link to the person who is to answer. It opens that one activity.</xsl:template>

  <xsl:template match="screen" mode="content">
    <xsl:call-template name="console-tabs"/>
    <xsl:choose>
      <xsl:when test="guests/activity">
        <section class="card" aria-label="Waiting for guests">
          <ul class="waiting"><xsl:apply-templates select="guests/activity"/></ul>
        </section>
      </xsl:when>
      <xsl:otherwise>
        <xsl:call-template name="empty">
          <xsl:with-param name="icon" select="'user'"/>
          <xsl:with-param name="title" select="'Nothing waits for a guest'"/>
          <xsl:with-param name="text" select="'Activities for people without an account appear here, each with its link.'"/>
        </xsl:call-template>
      </xsl:otherwise>
    </xsl:choose>
    <xsl:call-template name="paging">
      <xsl:with-param name="first" select="guests/@first"/>
      <xsl:with-param name="next" select="guests/@next"/>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="activity">
    <li>
      <div>
        <strong><xsl:value-of select="@label"/></strong>
        <xsl:if test="@subject"> · <xsl:value-of select="@subject"/></xsl:if>
        <p class="muted small">
          <a href="{@workflow-href}"><xsl:value-of select="concat(@workflow, ' ', @wfid)"/></a>
          <xsl:text> · Due </xsl:text>
          <xsl:apply-templates select="@due" mode="ago"/>
        </p>
      </div>
      <xsl:apply-templates select="." mode="guest-link"/>
    </li>
  </xsl:template>
</xsl:stylesheet>
