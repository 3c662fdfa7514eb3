<?xml version="1.0" encoding="UTF-8"?>
<!-- The heading and the tabs of an instance's screens. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="console-layout.xsl"/>

  <xsl:template match="screen" mode="crumbs">
    <xsl:choose>
      <xsl:when test="@admin"><a href="/console">Instances</a></xsl:when>
      <xsl:otherwise><a href="/workflows">Workflows</a></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="screen" mode="heading">
    <xsl:value-of select="instance/@label"/>
    <xsl:text> </xsl:text>
    <span class="wfid"><xsl:value-of select="instance/@wfid"/></span>
  </xsl:template>

  <xsl:template match="screen" mode="lead">
    <div class="cluster">
      <xsl:apply-templates select="instance/@state"/>
      <xsl:for-each select="instance[@starter]">
        <span>
          <xsl:text>Started by </xsl:text>
          <xsl:apply-templates select="@starter" mode="person"/>
          <xsl:text> </xsl:text>
          <xsl:apply-templates select="@started" mode="ago"/>
        </span>
      </xsl:for-each>
    </div>
  </xsl:template>

  <xsl:template match="screen" mode="actions">
    <xsl:if test="@admin and instance/@state = 'running'">
      <xsl:call-template name="post-button">
        <xsl:with-param name="action" select="concat(instance/@href, '/suspend')"/>
        <xsl:with-param name="label" select="'Suspend'"/>
      </xsl:call-template>
    </xsl:if>
    <xsl:if test="@admin and instance/@state = 'suspended'">
      <xsl:call-template name="post-button">
        <xsl:with-param name="action" select="concat(instance/@href, '/resume')"/>
        <xsl:with-param name="label" select="'Resume'"/>
        <xsl:with-param name="class" select="'primary'"/>
      </xsl:call-template>
    </xsl:if>
    <xsl:if test="instance/@may-cancel"><a class="button" href="{instance/@href}/cancel">Cancel workflow…</a></xsl:if>
  </xsl:template>

  <xsl:template name="instance-tabs">
    <xsl:if test="/screen/@admin">
      <nav class="tabs" aria-label="Instance">
        <xsl:call-template name="tab">
          <xsl:with-param name="href" select="/screen/instance/@href"/>
          <xsl:with-param name="label" select="'Overview'"/>
          <xsl:with-param name="current" select="/screen/@view = 'instance'"/>
        </xsl:call-template>
        <xsl:call-template name="tab">
          <xsl:with-param name="href" select="concat(/screen/instance/@href, '/history')"/>
          <xsl:with-param name="label" select="'History'"/>
          <xsl:with-param name="current" select="/screen/@view = 'history'"/>
        </xsl:call-template>
        <xsl:call-template name="tab">
          <xsl:with-param name="href" select="concat(/screen/instance/@href, '/copies')"/>
          <xsl:with-param name="label" select="'Copies'"/>
          <xsl:with-param name="current" select="/screen/@view = 'copies'"/>
        </xsl:call-template>
      </nav>
    </xsl:if>
  </xsl:template>
</xsl:stylesheet>
