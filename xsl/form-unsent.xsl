<?xml version="1.0" encoding="UTF-8"?>
<!-- A post whose form cannot be shown again: a <setback>, and a <post> with every field that came. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="layout.xsl"/>

  <xsl:variable name="code" select="/screen/setback/@code"/>
  <xsl:variable name="signed-out" select="$code = 'unauthenticated'"/>
  <xsl:variable name="may-succeed" select="$signed-out or $code = 'claimed' or $code = 'instance-held' or /screen/setback/@passing"/>

  <xsl:template match="screen" mode="width">medium</xsl:template>

  <xsl:template match="screen" mode="head">
    <xsl:call-template name="stylesheet"><xsl:with-param name="name" select="'form.css'"/></xsl:call-template>
  </xsl:template>

  <xsl:template match="screen" mode="content">
    <xsl:call-template name="notice">
      <xsl:with-param name="kind" select="'warning'"/>
      <xsl:with-param name="text">
        <p><strong><xsl:apply-templates select="setback" mode="reason"/></strong></p>
        <xsl:if test="$signed-out"><p>Sign in again in a new tab. Then come back here, and send your entries.</p></xsl:if>
      </xsl:with-param>
    </xsl:call-template>
    <xsl:variable name="entries" select="post/hidden[@label and normalize-space(@value)]"/>
    <xsl:if test="$entries">
      <section class="card">
        <h2>Your entries</h2>
        <dl class="facts">
          <xsl:for-each select="$entries">
            <dt><xsl:value-of select="@label"/></dt>
            <dd class="verbatim"><xsl:value-of select="@value"/></dd>
          </xsl:for-each>
        </dl>
      </section>
    </xsl:if>
    <form class="actions" method="post" action="{post/@action}" accept-charset="UTF-8">
      <xsl:if test="$signed-out"><a class="button primary" href="/sign-in" target="_blank">Sign in</a></xsl:if>
      <xsl:choose>
        <xsl:when test="$may-succeed">
          <xsl:for-each select="post/hidden"><input type="hidden" name="{@name}" value="{@value}"/></xsl:for-each>
          <button class="button">Send again</button>
        </xsl:when>
        <xsl:when test="$code = 'unknown-version' or $code = 'bad-request' or $code = 'too-large'">
          <a class="button primary" href="{post/@action}" target="_blank">Open the form in a new tab</a>
        </xsl:when>
      </xsl:choose>
      <xsl:if test="@agent"><a class="button" href="/worklist">Go to the worklist</a></xsl:if>
    </form>
  </xsl:template>
</xsl:stylesheet>
